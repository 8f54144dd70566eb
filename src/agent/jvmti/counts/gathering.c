#include "agent/jvmti/counts/gathering.h"

#include "agent/core/os/clock.h"
#include "agent/core/pause.h"
#include "agent/core/trace/names.h"
#include "agent/core/trace/spool.h"
#include "agent/jvmti/counts/counted.h"
#include "agent/jvmti/counts/counter_pages.h"
#include "agent/jvmti/naming.h"

enum {
    CHUNK_SLOTS = 1024,
    MS = 1000000,
};

typedef struct {
    uint64_t seen;
    TraceCounter *slot;
    uint32_t number;
    bool is_listed_inexact;
} Gathered;

static struct {
    Pages totals;
    Pages methods; /* Gathered, by counter */
    ChunkHeader *chunk;
    uint32_t used_slots;
    uint32_t sequence;
    uint64_t base_ns;
    uint32_t step_ms; /* each step has a time of its own */
    bool is_paused;
} state;

/* Chunks stay open to the end, since their counts go on growing. */
static TraceCounter *add_slot(uint32_t number)
{
    const uint32_t lengths[] = {sizeof(TraceCounter[CHUNK_SLOTS]), sizeof(uint32_t[CHUNK_SLOTS])};
    if (!state.chunk || state.used_slots == CHUNK_SLOTS) {
        ChunkLabel label = {.kind = CHUNK_COUNTS,
                            .sequence = state.sequence++,
                            .base_ns = state.base_ns,
                            .position = COUNTS_HAVE_TIMES,
                            .second_lane = lengths[0]};
        if (!(state.chunk = spool_acquire(label, lengths[0] + lengths[1])))
            return NULL;
        memset(state.chunk + 1, 0, lengths[0] + lengths[1]);
        chunk_commit(state.chunk, 1, lengths[1]);
        chunk_commit(state.chunk, 0, lengths[0]);
        state.used_slots = 0;
    }
    ((uint32_t *)chunk_lane(state.chunk, 1))[state.used_slots] = number;
    TraceCounter *slot = (TraceCounter *)chunk_lane(state.chunk, 0) + state.used_slots++;
    slot->key = (uint64_t)state.step_ms << 32;
    return slot;
}

static uint32_t number_of(const CountedMethod *method, Gathered *gathered)
{
    if (!gathered->number)
        gathered->number = naming_add_method(&method->names, method->is_bridge);
    return gathered->number;
}

static void list_if_inexact(const CountedMethod *method, Gathered *gathered)
{
    InexactReason reason = method->inexact;
    if (!reason || gathered->is_listed_inexact)
        return;
    Field fields[] = {field_number(number_of(method, gathered)), field_number(reason)};
    names_add(RECORD_INEXACT, fields, FIELD_COUNT(fields));
    gathered->is_listed_inexact = true;
}

void gathering_list_inexact(void)
{
    uint32_t count = counted_total();
    if (!pages_reserve(&state.methods, count * sizeof(Gathered)))
        return;
    for (uint32_t counter = 0; counter < count; counter++)
        list_if_inexact(counted_at(counter), (Gathered *)state.methods.bytes + counter);
}

static void gather(const CountedMethod *method, Gathered *gathered, uint64_t total)
{
    uint64_t more = state.is_paused ? 0 : total - gathered->seen;
    gathered->seen = total;
    list_if_inexact(method, gathered);
    if (more && (gathered->slot || (gathered->slot = add_slot(number_of(method, gathered))))) {
        gathered->slot->key = gathered->slot->key >> 32 << 32 | state.step_ms;
        __atomic_store_n(&gathered->slot->count, gathered->slot->count + more, __ATOMIC_RELEASE);
    }
}

void gathering_step(void)
{
    uint32_t count = counted_total();
    if (!counter_pages_sum(&state.totals, count) ||
        !pages_reserve(&state.methods, count * sizeof(Gathered)))
        return;
    uint64_t now_ms = (clock_ns() - state.base_ns) / MS;
    now_ms = now_ms > state.step_ms ? now_ms : state.step_ms + (uint64_t)1;
    state.step_ms = now_ms < UINT32_MAX ? (uint32_t)now_ms : UINT32_MAX;
    for (uint32_t counter = 0; counter < count; counter++)
        gather(counted_at(counter), (Gathered *)state.methods.bytes + counter,
               ((uint64_t *)state.totals.bytes)[counter]);
}

void gathering_begin(void)
{
    pages_release(&state.methods);
    state.chunk = NULL;
    state.sequence = state.step_ms = 0;
    state.base_ns = clock_ns();
    state.is_paused = true;
    gathering_follow_pause();
}

void gathering_follow_pause(void)
{
    gathering_step();
    state.is_paused = pause_is_on();
}

void gathering_mark_startup(void)
{
    gathering_step();
    Field time = field_number(state.base_ns + (uint64_t)state.step_ms * MS);
    names_add(RECORD_STARTUP_MARK, &time, 1);
}
