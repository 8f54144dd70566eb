/* Decodes the heap snapshots of a trace. One with a chunk missing is left out whole. */
#pragma once

#include "read/trace/chunk.h"
#include "read/trace/process.h"

/* False if the chunk is malformed. */
gboolean trace_heap_decode(TraceProcess *process, const ChunkLabel *label, const Lanes *lanes,
                           gboolean follows);
