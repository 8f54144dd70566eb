/* Samples by the wall clock, from a thread of its own. A signal restarts the time limit of some
 * waits, so signalling a waiting thread at every tick could keep it waiting for ever. Each wait
 * gets one signal, near its start, and that sample is repeated for as long as the thread stays put.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    /* The handler owns the thread's samples from the signal until it clears this. */
    atomic_bool is_signalled;
    uintptr_t interrupted;
    long waits_in_handler;
    uint64_t rest_until_ns;

    uint64_t signalled_ns;
    uint64_t cpu_ns;
    uint64_t due;     /* ticks that no sample stands for yet */
    bool was_waiting; /* when it was signalled */
    bool stays_put;
} WallState;

void wall_sampler_start(uint32_t rate);
/* Once it returns, no thread is visited or signalled again. Under no lock. */
void wall_sampler_stop(void);
/* In a forked child, where its thread no longer exists. */
void wall_sampler_abandon(void);
