/* A perf event adds 5 to 15 us to each wait of its thread, in a virtual machine. This says which
 * threads wait too often to have one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_high;
    int64_t counted_ns; /* on the thread's CPU clock */
    long waits;
} WaitRate;

/* On the thread itself, given its CPU clock; safe in a signal handler. False if the thread has not
 * yet run for long enough to be judged again. */
bool wait_rate_update(WaitRate *rate, int64_t cpu_ns);
