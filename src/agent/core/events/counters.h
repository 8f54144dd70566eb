/* One thread's counts of calls or allocations, in a hash table that is itself a chunk of the trace:
 * the counts are exact whenever the process dies, and an event touches one cache line. A full table
 * is retired and a larger one started; readers add them up. */
#pragma once

#include "agent/core/key_map.h"
#include "agent/core/os/pages.h"
#include "format/trace/container.h"

typedef struct {
    uint8_t *slots;
    uint64_t mask;
    /* For an agent that numbers its methods densely: TraceCounter *, by that index. */
    Pages shortcuts;
    uint32_t shortcut_count;

    ChunkHeader *chunk;
    ChunkKind kind; /* CHUNK_COUNTS or CHUNK_ALLOCATIONS */
    uint32_t used;
    uint32_t thread;
    uint32_t sequence;
} Counters;

/* Finds or adds a counter. `key` is even, and `id` is its method or type from names_intern(). NULL
 * once recording has stopped. */
TraceCounter *counters_insert(Counters *counters, uint64_t key, uint32_t id);
/* Call it when `key` may come to mean something else; 0 stands for every key. Any thread may call
 * it, under the agent's lock. */
void counters_forget(Counters *counters, uint64_t key);
/* Lets counters_at find what counters_insert has just returned, until the table is replaced. */
void counters_add_shortcut(Counters *counters, uint32_t index, TraceCounter *counter);
void counters_close(Counters *counters);
/* From any thread, after a recording: lets go of the table without touching the trace. */
void counters_discard(Counters *counters);

/* The per-event path. If it returns NULL, call counters_insert. */
static inline TraceCounter *counters_find(Counters *counters, uint64_t key, size_t slot_size)
{
    uint8_t *slots = counters->slots;
    for (uint64_t index = key_hash(key); __builtin_expect(slots != NULL, 1); index++) {
        TraceCounter *slot = (TraceCounter *)(slots + (index & counters->mask) * slot_size);
        uint64_t found = __atomic_load_n(&slot->key, __ATOMIC_RELAXED);
        if (__builtin_expect(found == key, 1))
            return slot;
        if (found == 0)
            break;
    }
    return NULL;
}

/* The same by a shortcut, which needs no hash and never collides. */
static inline TraceCounter *counters_at(const Counters *counters, uint32_t index)
{
    bool is_inside = index < __atomic_load_n(&counters->shortcut_count, __ATOMIC_RELAXED);
    return __builtin_expect(is_inside, 1) ? ((TraceCounter **)counters->shortcuts.bytes)[index]
                                          : NULL;
}
