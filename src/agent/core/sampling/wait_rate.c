#include "agent/core/sampling/wait_rate.h"

#include "agent/core/os/clock.h"

#include <stdatomic.h>
#include <sys/resource.h>

enum {
    PROCESS_COUNTED_EVERY_NS = 50000000,
    BUSY_WAITS_PER_SECOND = 4000,
};

typedef struct {
    int64_t counted_every_ns;
    int64_t shortest_run_ns; /* between two waits */
} Limits;

/* In a quiet process, short runs are mostly started by timers. The tick is unfair to those, and
 * there are too few for their events to cost much. A busy one, such as a loaded server, pays for
 * events in throughput, and each of its many threads may take seconds to be judged. */
static const Limits when_quiet = {16000000, 50000};
static const Limits when_busy = {1000000, 400000};

/* Each limit here is twice as strict on the way back, or a process or thread near it would flap. */
static bool process_is_busy(void)
{
    static _Atomic uint64_t counted_ns;
    static atomic_long counted_waits;
    static atomic_bool is_busy;
    uint64_t then_ns = counted_ns;
    uint64_t now_ns = clock_ns();
    struct rusage usage;
    if (now_ns > then_ns + PROCESS_COUNTED_EVERY_NS &&
        atomic_compare_exchange_strong(&counted_ns, &then_ns, now_ns) &&
        getrusage(RUSAGE_SELF, &usage) == 0) {
        long waits = usage.ru_nvcsw - atomic_exchange(&counted_waits, usage.ru_nvcsw);
        long per_second = waits * 1000 / (long)((now_ns - then_ns) / 1000000);
        is_busy = per_second > BUSY_WAITS_PER_SECOND / (is_busy ? 2 : 1);
    }
    return is_busy;
}

bool wait_rate_update(WaitRate *rate, int64_t cpu_ns)
{
    const Limits *limits = process_is_busy() ? &when_busy : &when_quiet;
    int64_t ran_ns = cpu_ns - rate->counted_ns;
    if (ran_ns < limits->counted_every_ns)
        return false;
    long waits = clock_thread_absence().waits;
    int64_t shortest_ns = limits->shortest_run_ns * (rate->is_high ? 2 : 1);
    *rate = (WaitRate){ran_ns < (waits - rate->waits) * shortest_ns, cpu_ns, waits};
    return true;
}
