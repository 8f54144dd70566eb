/* Decodes the timed calls of a trace. */
#pragma once

#include "read/trace/chunk.h"
#include "read/trace/process.h"

/* `follows` is false if the thread's previous chunk is missing. False if the chunk is malformed;
 * the events before the fault have then been sent. */
gboolean trace_calls_decode(TraceProcess *process, const ChunkLabel *label, const Lanes *lanes,
                            gboolean follows);
/* Leaves the frames that are still open, at the end of the process. */
void trace_calls_finish(TraceProcess *process);
/* Takes a chunk marked CHUNK_EARLIER: enters the frames that were open as the part began. */
void trace_calls_continue(TraceProcess *process, const ChunkLabel *label, const Lanes *lanes);
