#include "agent/core/counters.h"

#include "agent/core/clock.h"
#include "agent/core/spool.h"
#include "agent/core/status.h"

enum {
    FIRST_CAPACITY = 128,
    USUAL_CAPACITY = 2048,
};

static bool next_chunk(Counters *counters)
{
    if (!pages_reserve(&counters->chunks, (counters->chunk_count + 1) * sizeof(ChunkHeader *)))
        return false;
    uint32_t capacity = counters->chunk_count ? USUAL_CAPACITY : FIRST_CAPACITY;
    ChunkLabel label = {.kind = CHUNK_COUNTS,
                        .thread = counters->thread,
                        .sequence = counters->chunk_count,
                        .base_ns = clock_ns()};
    ChunkHeader *chunk = spool_acquire(label, capacity * sizeof(TraceCounter));
    if (!chunk)
        return false;
    ((ChunkHeader **)counters->chunks.bytes)[counters->chunk_count++] = chunk;
    counters->used = 0;
    counters->capacity = capacity;
    return true;
}

void counters_add(Counters *counters, uint32_t method)
{
    if (counters_try_add(counters, method) || !method || !status_is_recording() ||
        !pages_reserve(&counters->index, ((size_t)method + 1) * sizeof(uint64_t *)))
        return;
    counters->by_method = counters->index.bytes;
    counters->method_limit = counters->index.size / sizeof(uint64_t *);
    if (counters->used == counters->capacity && !next_chunk(counters))
        return;
    ChunkHeader *chunk = ((ChunkHeader **)counters->chunks.bytes)[counters->chunk_count - 1];
    TraceCounter *counter = (TraceCounter *)(chunk + 1) + counters->used++;
    *counter = (TraceCounter){.calls = 1, .method = method};
    chunk_commit(chunk, 0, counters->used * (uint32_t)sizeof *counter);
    counters->by_method[method] = &counter->calls;
}

void counters_close(Counters *counters)
{
    for (uint32_t i = 0; i < counters->chunk_count; i++)
        spool_retire(((ChunkHeader **)counters->chunks.bytes)[i]);
    pages_release(&counters->index);
    pages_release(&counters->chunks);
    *counters = (Counters){.thread = counters->thread};
}
