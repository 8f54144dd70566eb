#include "agent/core/call_clock.h"

enum {
    /* Some milliseconds of clock readings, and more than most start-ups need. */
    ALWAYS_EXACT_STEPS = 400000,
    /* With events further apart than this, the clock is a small part of the time. */
    DENSE_GAP_NS = 150,
    SLOW_SPELL_NS = 4000000,
    STALE_TICK_NS = 4 * TICK_NS,
};

bool call_clock_wants_change(const CallClock *clock)
{
    return clock->slow_ns >= SLOW_SPELL_NS;
}

void call_clock_start_chunk(CallClock *clock, uint32_t last_steps, bool may_tick, ChunkLabel *label)
{
    clock->step_at_tick -= last_steps;
    /* Any reading between ticks would skew the samples, so the anchor stays. */
    if (clock->is_ticked && !call_clock_wants_change(clock)) {
        label->base_ns = clock->anchor_ns;
        return;
    }
    uint64_t now_ns = clock_ns();
    clock->exact_steps += clock->is_ticked ? 0 : last_steps;
    bool is_dense = now_ns - clock->chunk_start_ns < (uint64_t)last_steps * DENSE_GAP_NS;
    clock->is_ticked = may_tick && !clock->is_ticked && is_dense &&
                       clock->exact_steps >= ALWAYS_EXACT_STEPS && ticker_start();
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

static uint64_t read_ticker(CallClock *clock, uint32_t step, uint64_t *elapsed_ns)
{
    uint64_t tick_ns = ticker_ns();
    if (tick_ns == clock->reading)
        return 0;
    clock->reading = tick_ns;
    ticker_demand();
    /* The ticker parks while this thread is blocked, and its last word is then old. */
    uint64_t now_ns = clock_ns();
    set_anchor(clock, now_ns > tick_ns + STALE_TICK_NS ? now_ns : tick_ns, elapsed_ns);
    bool is_dense = *elapsed_ns < (uint64_t)(step - clock->step_at_tick) * DENSE_GAP_NS;
    clock->slow_ns = is_dense ? 0 : clock->slow_ns + *elapsed_ns;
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
