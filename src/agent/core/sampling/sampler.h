/* Sends each thread a signal from a timer on its own CPU clock, or else see wall_sampler.h. It
 * fires only while the thread runs, so an idle thread is neither counted nor woken.
 *
 * The handler writes straight into the trace. It may take the agent's lock to get a spare chunk,
 * because the lock's holder has signals blocked and so is never the code that was interrupted. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/core/sampling/wall_sampler.h"
#include "agent/core/trace/stack_record.h"

#include <sys/types.h>

typedef struct {
    StackRecord stack;
    RecordStream stream;
    uint32_t in_chunk;
    volatile int signal; /* 0 while the thread is not sampled */
    int timer;
    uint64_t missed;
    /* On the thread's CPU clock; 0 unless the last walk was long. */
    uint64_t walk_start_ns;
    uint64_t rest_until_ns;
    WallState wall;
} ThreadSampler;

void sampler_configure(const AgentOptions *options);
/* Under the spool's lock; see switch.h. Returns the rate if the wall sampler is to run, or 0. */
uint32_t sampler_set_signal(int signal);

/* Under the spool's lock: gives the thread a timer or takes it away, as the state of the sampler
 * and of the pause demand. */
void sampler_update_thread(ThreadSampler *sampler, pid_t id);
/* On the thread itself or once it is gone, under the spool's lock. */
void sampler_close_thread(ThreadSampler *sampler);

/* The signal handler calls the first, and if that is true, adds frames to `sampler->stack` and
 * calls the second. */
bool sampler_begin(ThreadSampler *sampler, const void *interrupted);
void sampler_write(ThreadSampler *sampler, ThreadActivity activity);
/* Writes the last sample again, to stand for so many. Not while the handler may run. False
 * if no chunk was ready. */
bool sampler_repeat(ThreadSampler *sampler, uint64_t samples);
