/* Times one thread's calls. Reading a clock costs more than all the rest of an event, and more than
 * the short methods that it would time. So a thread that has long been making millions of calls a
 * second, with no wait between, changes to the ticker, and its times become samples. When it waits
 * or slows down it goes back to reading the clock at every event: the scheduler ties ticks to
 * waits, which would skew the samples. A chunk is timed one way throughout. */
#pragma once

#include "agent/core/events/ticker.h"
#include "agent/core/os/clock.h"
#include "format/trace/call_steps.h"
#include "format/trace/container.h"

typedef struct {
    uint64_t reading; /* the last: of the ticker if `is_ticked`, else in units */
    bool is_ticked;

    uint64_t anchor_ns;
    uint64_t chunk_start_ns;
    int64_t dense_steps;   /* timed exactly since the last wait; negative as a penalty */
    ThreadAbsence absence; /* when the last chunk ended */
    uint64_t preempted_ns; /* in the chunk that ends */
    bool has_waited;       /* in the chunk that ends */
    bool is_behind;        /* the ticker is of no use, so the next step reads the real clock */
    uint32_t step_at_tick;
    uint64_t slow_ns; /* how long calls have been rare */
} CallClock;

/* Call it once the change of chunk is over, so that the agent's own waits do not count. */
void call_clock_forgive_waits(CallClock *clock);
/* Before a chunk's last step: has that step read the real clock if the ticker is of no more use. */
void call_clock_end_chunk(CallClock *clock);
/* Chooses the clock for a new chunk, and sets its label's times. `last_steps` were in the last. */
void call_clock_start_chunk(CallClock *clock, uint32_t last_steps, bool may_tick,
                            ChunkLabel *label);
/* The units since the last step. If that is STEP_ANCHOR, `elapsed_ns` is the time since the last
 * anchor. `step` counts from the start of the chunk. */
uint64_t call_clock_read(CallClock *clock, uint32_t step, uint64_t *elapsed_ns);
/* As call_clock_read, for a step that happened at `time_ns`. */
uint64_t call_clock_backdate(CallClock *clock, uint64_t time_ns, uint64_t *elapsed_ns);
/* True if the chunk should end, so that the next is timed exactly. */
bool call_clock_wants_change(const CallClock *clock);

/* call_clock_read for the per-event path, which fails where an anchor is due. Unless `is_ticked`,
 * it needs unit_clock.has_counter. */
static inline bool call_clock_try_read(CallClock *clock, uint64_t *units)
{
    *units = 0;
    if (__builtin_expect(clock->is_ticked, 1))
        return ticker_ns() == clock->reading;
    uint64_t now = clock_counter_units();
    *units = now - clock->reading;
    if (*units >= STEP_ANCHOR)
        return false;
    clock->reading = now;
    return true;
}
