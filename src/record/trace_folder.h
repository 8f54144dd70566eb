/* The folder that a trace is written in. A clean build removes it in the middle of a recording,
 * and the recorder, which still has the trace open, then has to put that back. */
#pragma once

#include "write/trace_writer.h"

typedef struct TraceFolder TraceFolder;

TraceFolder *trace_folder_watch(const char *trace_path);
void trace_folder_free(TraceFolder *folder);

/* Making a file while the program is cleaning could make its `rm -r` or `mkdir` fail. So before the
 * end, the trace is put back only once one of these two is true. This one says that the folder was
 * made anew, and has stood for a while. */
gboolean trace_folder_is_renewed(TraceFolder *folder);
/* This one says that the trace has been gone for a while, or is not gone at all. */
gboolean trace_folder_has_settled(TraceFolder *folder, const TraceWriter *writer);
/* If the trace is no longer at its path, copies it there, and makes the folders that this needs. */
gboolean trace_folder_put_back(TraceFolder *folder, TraceWriter *writer, GError **error);
