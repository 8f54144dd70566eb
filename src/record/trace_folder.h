/* The folder that a trace is written in. A clean build removes it in the middle of a recording,
 * and the recorder, which still has the trace open, then has to put that back. */
#pragma once

#include "write/trace_writer.h"

typedef struct TraceFolder TraceFolder;

TraceFolder *trace_folder_watch(const char *trace_path);
void trace_folder_free(TraceFolder *folder);

/* A file that we made while the program was cleaning could fail its `rm -r` or its `mkdir`. So
 * before the end, the trace is put back only once one of these is true. The first is whether the
 * folder was made anew, and has stood for a while. The second is whether the trace has been gone
 * for a while, or is not gone at all. */
gboolean trace_folder_is_renewed(TraceFolder *folder);
gboolean trace_folder_has_settled(TraceFolder *folder, const TraceWriter *writer);
/* If the trace is no longer at its path, copies it there, and makes the folders that this needs. */
gboolean trace_folder_put_back(TraceFolder *folder, TraceWriter *writer, GError **error);
