#include "agent/core/events/call_clock.h"

enum {
    /* Reading the clock this often costs a few milliseconds, and most start-ups make fewer calls.
     */
    STEPS_BEFORE_TICKING = 400000,
    /* A thread that waited while on the ticker needs this many more steps to get back to it. So one
     * that alternates work and waits stays exact, unless each spell of work is long. */
    PENALTY_STEPS = 1000000,
    /* With events further apart than this, the clock is a small part of the time. */
    DENSE_GAP_NS = 150,
    /* After this long with rare events, a thread leaves the ticker. */
    SLOW_SPELL_NS = 4000000,
    /* A reading this old means that the ticker's thread has not been allowed to run. */
    STARVED_NS = 4 * TICK_NS,
};

bool call_clock_wants_change(const CallClock *clock)
{
    return clock->slow_ns >= SLOW_SPELL_NS;
}

void call_clock_forgive_waits(CallClock *clock)
{
    clock->absence.waits = clock_thread_absence().waits;
}

void call_clock_end_chunk(CallClock *clock)
{
    ThreadAbsence absence = clock_thread_absence();
    clock->has_waited = absence.waits != clock->absence.waits;
    /* With more busy threads than processors, each is preempted for milliseconds at a time. That
     * does not make its calls rare. */
    int64_t away_ns = absence.away_ns - clock->absence.away_ns;
    clock->absence = absence;
    clock->preempted_ns = away_ns > 0 && !clock->has_waited ? (uint64_t)away_ns : 0;
    clock->slow_ns -= clock->preempted_ns < clock->slow_ns ? clock->preempted_ns : clock->slow_ns;
    clock->is_behind = clock->is_ticked && (clock->has_waited || call_clock_wants_change(clock) ||
                                            clock_ns() > clock->anchor_ns + STARVED_NS);
}

void call_clock_start_chunk(CallClock *clock, uint32_t last_steps, bool may_tick, ChunkLabel *label)
{
    clock->step_at_tick -= last_steps;
    /* Any reading between ticks would skew the samples, so the anchor stays. */
    if (clock->is_ticked && !clock->has_waited && !call_clock_wants_change(clock)) {
        label->base_ns = clock->anchor_ns;
        return;
    }
    bool is_dense = clock_ns() - clock->chunk_start_ns <
                    (uint64_t)last_steps * DENSE_GAP_NS + clock->preempted_ns;
    if (clock->has_waited && (clock->is_ticked || clock->dense_steps < 0))
        clock->dense_steps = -PENALTY_STEPS;
    else if (clock->has_waited || clock->is_ticked || !is_dense)
        clock->dense_steps = clock->dense_steps < 0 ? clock->dense_steps : 0;
    else
        clock->dense_steps += last_steps;
    clock->is_ticked = may_tick && clock->dense_steps >= STEPS_BEFORE_TICKING && ticker_start();
    clock->slow_ns = clock->step_at_tick = 0;
    if (clock->is_ticked) {
        clock->reading = ticker_ns();
        ticker_demand();
    } else {
        label->time_unit = clock_unit_length();
        clock->reading = clock_units();
    }
    label->base_ns = clock->anchor_ns = clock->chunk_start_ns = clock_ns();
}

static uint64_t set_anchor(CallClock *clock, uint64_t now_ns, uint64_t *elapsed_ns)
{
    *elapsed_ns = now_ns > clock->anchor_ns ? now_ns - clock->anchor_ns : 0;
    clock->anchor_ns += *elapsed_ns;
    return STEP_ANCHOR;
}

uint64_t call_clock_backdate(CallClock *clock, uint64_t time_ns, uint64_t *elapsed_ns)
{
    /* The next step must be an anchor too. */
    clock->reading = 0;
    return set_anchor(clock, time_ns, elapsed_ns);
}

static uint64_t read_ticker(CallClock *clock, uint32_t step, uint64_t *elapsed_ns)
{
    uint64_t tick_ns = ticker_ns();
    if (tick_ns == clock->reading && !clock->is_behind)
        return 0;
    clock->reading = tick_ns;
    ticker_demand();
    set_anchor(clock, clock->is_behind || (tick_ns & TICK_IS_LAST) ? clock_ns() : tick_ns,
               elapsed_ns);
    clock->is_behind = false;
    bool is_dense = *elapsed_ns < (uint64_t)(step - clock->step_at_tick) * DENSE_GAP_NS;
    clock->slow_ns = is_dense && !call_clock_wants_change(clock) ? 0 : clock->slow_ns + *elapsed_ns;
    clock->step_at_tick = step;
    return STEP_ANCHOR;
}

uint64_t call_clock_read(CallClock *clock, uint32_t step, uint64_t *elapsed_ns)
{
    if (clock->is_ticked)
        return read_ticker(clock, step, elapsed_ns);
    uint64_t now = clock_units();
    uint64_t units = now - clock->reading;
    clock->reading = now;
    return units < STEP_ANCHOR ? units : set_anchor(clock, clock_ns(), elapsed_ns);
}
