/* One thread's call counts. The counters themselves are in the trace's mapping, in order of first
 * use, so they are exact whenever the process dies. */
#pragma once

#include "agent/core/pages.h"
#include "format/trace.h"

typedef struct {
    uint64_t **by_method;
    size_t method_limit;

    Pages index;
    Pages chunks; /* ChunkHeader *: all stay open until the thread ends */
    uint32_t chunk_count;
    uint32_t used; /* counters in the last chunk */
    uint32_t capacity;
    uint32_t thread;
} Counters;

/* `method` is a number from names_intern(). */
void counters_add(Counters *counters, uint32_t method);
void counters_close(Counters *counters);

/* The per-event path. If it returns false, call counters_add. */
static inline bool counters_try_add(Counters *counters, uint32_t method)
{
    uint64_t *counter = method < counters->method_limit ? counters->by_method[method] : NULL;
    if (!counter)
        return false;
    ++*counter;
    return true;
}
