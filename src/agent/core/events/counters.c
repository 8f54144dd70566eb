#include "agent/core/events/counters.h"

#include "agent/core/os/clock.h"
#include "agent/core/os/lock.h"
#include "agent/core/status.h"
#include "agent/core/trace/spool.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 128,
    SMALL_CAPACITY = 2048,
    LARGEST_CAPACITY = 1 << 19,
    /* This bit in a key says that the address may now belong to something else, and must be checked
     * before it is used again. */
    KEY_IN_DOUBT = 1,
};

static uint32_t slot_size(const Counters *counters)
{
    return counters->kind == CHUNK_COUNTS ? sizeof(TraceCounter) : sizeof(AllocationCounter);
}

static TraceCounter *slot_at(const Counters *counters, uint64_t index)
{
    return (TraceCounter *)(counters->slots + (index & counters->mask) * slot_size(counters));
}

static void drop_shortcuts(Counters *counters)
{
    __atomic_store_n(&counters->shortcut_count, 0, __ATOMIC_RELAXED);
    pages_release(&counters->shortcuts);
}

/* Under the lock, because other threads may be forgetting keys in the old table. */
static void replace_table(Counters *counters, ChunkHeader *chunk, uint64_t capacity)
{
    ChunkHeader *old = counters->chunk;
    drop_shortcuts(counters);
    agent_lock();
    counters->chunk = chunk;
    counters->slots = chunk ? (uint8_t *)(chunk + 1) : NULL;
    counters->mask = capacity - 1;
    counters->used = 0;
    agent_unlock();
    spool_retire(old);
}

static bool next_table(Counters *counters)
{
    /* A small table grows fourfold. A large one only doubles, since a sparser table would miss the
     * cache more. */
    uint32_t old = (uint32_t)(counters->mask + 1);
    uint32_t capacity = !counters->chunk ? FIRST_CAPACITY : old * (old < SMALL_CAPACITY ? 4 : 2);
    capacity = capacity < LARGEST_CAPACITY ? capacity : LARGEST_CAPACITY;
    uint32_t lengths[] = {capacity * slot_size(counters), capacity * (uint32_t)sizeof(uint32_t)};
    ChunkLabel label = {.kind = (uint16_t)counters->kind,
                        .thread = counters->thread,
                        .sequence = counters->sequence++,
                        .base_ns = clock_ns(),
                        .second_lane = lengths[0]};
    ChunkHeader *chunk = spool_acquire(label, lengths[0] + lengths[1]);
    if (!chunk)
        return false;
    memset(chunk + 1, 0, lengths[0] + lengths[1]);
    chunk_commit(chunk, 1, lengths[1]);
    chunk_commit(chunk, 0, lengths[0]);
    replace_table(counters, chunk, capacity);
    return true;
}

static uint64_t key_at(const Counters *counters, uint64_t index)
{
    return __atomic_load_n(&slot_at(counters, index)->key, __ATOMIC_RELAXED);
}

static void set_key(Counters *counters, uint64_t index, uint64_t key)
{
    __atomic_store_n(&slot_at(counters, index)->key, key, __ATOMIC_RELAXED);
}

TraceCounter *counters_insert(Counters *counters, uint64_t key, uint32_t id)
{
    bool has_room = counters->chunk && counters->used <= counters->mask / 2;
    if (!id || !status_is_recording() || (!has_room && !next_table(counters)))
        return NULL;
    uint32_t *ids = (uint32_t *)(counters->slots + (counters->mask + 1) * slot_size(counters));
    uint64_t index = key_hash(key) & counters->mask;
    for (uint64_t found; (found = key_at(counters, index)); index = (index + 1) & counters->mask) {
        if ((found & ~(uint64_t)KEY_IN_DOUBT) == key && ids[index] == id)
            break;
    }
    counters->used += ids[index] == 0;
    ids[index] = id;
    set_key(counters, index, key);
    /* The id is in the trace before any count is. */
    atomic_thread_fence(memory_order_release);
    return slot_at(counters, index);
}

void counters_add_shortcut(Counters *counters, uint32_t index, TraceCounter *counter)
{
    if (!pages_reserve(&counters->shortcuts, (index + (size_t)1) * sizeof(TraceCounter *)))
        return;
    ((TraceCounter **)counters->shortcuts.bytes)[index] = counter;
    __atomic_store_n(&counters->shortcut_count,
                     (uint32_t)(counters->shortcuts.size / sizeof(TraceCounter *)),
                     __ATOMIC_RELAXED);
}

void counters_forget(Counters *counters, uint64_t key)
{
    if (!counters->slots || !status_is_recording())
        return;
    uint64_t start = key_hash(key);
    for (uint64_t index = start; index <= start + counters->mask; index++) {
        uint64_t found = key_at(counters, index);
        if (found && (found == key || !key))
            set_key(counters, index, found | KEY_IN_DOUBT);
        else if (!found && key)
            break;
    }
}

void counters_close(Counters *counters)
{
    drop_shortcuts(counters);
    if (counters->chunk)
        replace_table(counters, NULL, 1);
}

/* The mask stays, since a lookup that is under way may read it after the slots. */
void counters_discard(Counters *counters)
{
    __atomic_store_n(&counters->slots, NULL, __ATOMIC_RELAXED);
    __atomic_store_n(&counters->shortcut_count, 0, __ATOMIC_RELAXED);
    counters->chunk = NULL;
    counters->sequence = 0;
}
