/* Decodes the events of a trace that are records or counters. */
#pragma once

#include "read/trace/chunk.h"
#include "read/trace/process.h"

/* Takes a record of a thread. False if it does not know the tag. */
gboolean trace_events_take_record(TraceProcess *process, ThreadId thread, guint64 tag,
                                  RecordCursor *fields);
void trace_events_take_counters(TraceProcess *process, const ChunkLabel *label, const Lanes *lanes);
void trace_events_take_allocations(TraceProcess *process, ThreadId thread, const Lanes *lanes);
/* Replaces `earlier`, lane 0 of the same counters as the part began, with their growth since. */
void trace_events_subtract(const ChunkLabel *label, const Lanes *lanes, GByteArray *earlier);
