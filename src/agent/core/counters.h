/* One thread's call counts, in a hash table that is itself a chunk of the trace: the counts are
 * exact whenever the process dies, and a call touches one cache line. A full table is retired and
 * a larger one started; readers add them up. */
#pragma once

#include "agent/core/key_map.h"
#include "format/trace.h"

typedef struct {
    TraceCounter *slots;
    uint64_t mask;

    ChunkHeader *chunk;
    uint32_t used;
    uint32_t thread;
    uint32_t sequence;
} Counters;

/* `key` is even, and `method` is its number from names_intern(). */
void counters_add(Counters *counters, uint64_t key, uint32_t method);
/* For when `key`, or with 0 every key, may come to mean another method. Any thread may call this,
 * under the agent's lock. */
void counters_forget(Counters *counters, uint64_t key);
void counters_close(Counters *counters);

/* The per-event path. If it returns false, call counters_add. */
static inline bool counters_try_add(Counters *counters, uint64_t key)
{
    TraceCounter *slots = counters->slots;
    for (uint64_t index = key_hash(key); __builtin_expect(slots != NULL, 1); index++) {
        TraceCounter *slot = &slots[index & counters->mask];
        uint64_t found = __atomic_load_n(&slot->key, __ATOMIC_RELAXED);
        if (__builtin_expect(found == key, 1)) {
            slot->calls++;
            return true;
        }
        if (found == 0)
            break;
    }
    return false;
}
