/* The .NET processes in a trace, whose chunks are pieces of what the runtime wrote. */
#pragma once

#include "read/trace/chunk.h"
#include "read/trace/remarks.h"

typedef struct {
    const Input *input;
    ChunkLoader *loader;
    guint64 origin_ns;
    const CommandEnd *command_end;
    Process *recorded_by_agent; /* NULL if the streams are all that there is of the process */
} NettraceContext;

/* The entries share their process key. Returns when the process ended. */
gint64 trace_nettrace_read(const NettraceContext *context, const ChunkEntry *entries, guint count);
