/* What the parts of a series add to a trace. A cut falls inside the chunks that are open, so such a
 * chunk is in several parts, and marks beside its codec say how much of it belongs to each. */
#pragma once

#include "format/trace/container.h"

enum {
    /* A copy of a chunk that was still open. Any later copy supersedes it. */
    CHUNK_SO_FAR = 1 << 8,
    /* What earlier parts hold of the chunk with this sequence number:
     *   records: `position` bytes;
     *   names:   the same, and lane 0 has all names before that place that are still of use;
     *   calls:   `position` steps, and lane 0 has a u32 for each frame that they left open;
     *   counts:  the values in lane 0. */
    CHUNK_EARLIER = 1 << 9,
    CHUNK_MARKS = CHUNK_SO_FAR | CHUNK_EARLIER,
};

static inline bool chunk_has_records(const ChunkLabel *label)
{
    return label->kind == CHUNK_NAMES || label->kind == CHUNK_RECORDS ||
           label->kind == CHUNK_SAMPLES;
}

static inline bool chunk_has_counters(const ChunkLabel *label)
{
    return label->kind == CHUNK_COUNTS || label->kind == CHUNK_ALLOCATIONS;
}

/* Of two chunks of one process. */
static inline bool chunks_share_stream(const ChunkLabel *a, const ChunkLabel *b)
{
    return a->kind == b->kind && a->thread == b->thread;
}
