/* The names that a process has written so far, kept so that each part of a series can start with
 * them. Threads that have ended and pauses that are over drop out, or parts would grow for ever. */
#pragma once

#include "write/trace_writer.h"

typedef struct CarriedNames CarriedNames;

CarriedNames *carried_names_new(const char *spool_path);
void carried_names_free(CarriedNames *names);
void carried_names_add(CarriedNames *names, RecordCursor records);

/* The next write leaves out the threads that have ended by now, except those that are then kept. */
void carried_names_find_ended_threads(CarriedNames *names);
void carried_names_keep_thread(CarriedNames *names, guint32 number);
/* Writes the names as chunks with this label, whose base time is the start of the part. */
gboolean carried_names_write(CarriedNames *names, ChunkLabel label, guint earlier_snapshots,
                             TraceWriter *writer, GError **error);
