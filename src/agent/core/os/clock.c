#include "agent/core/os/clock.h"

#include "agent/core/os/descriptor.h"
#include "format/trace/call_steps.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum {
    CALIBRATION_NS = 100000,
    LONGEST_UNIT_NS = 32,
    SYSTEM_CLOCK_SHIFT = 5,
};

typedef struct {
    uint64_t ns;
    uint64_t ticks;
} Reading;

UnitClock unit_clock;
static Reading origin;

uint64_t clock_read(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t clock_ns(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

uint64_t clock_process_cpu_ns(void)
{
    return clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

ThreadAbsence clock_thread_absence(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    struct timeval cpu;
    timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
    return (ThreadAbsence){
        usage.ru_nvcsw, (int64_t)clock_ns() - (cpu.tv_sec * INT64_C(1000000) + cpu.tv_usec) * 1000};
}

/* The kernel keeps time by the TSC only if it runs evenly and agrees between processors. */
static bool counter_is_trusted(void)
{
#if defined(__x86_64__) || defined(__i386__)
    int fd = descriptor_open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                             O_RDONLY, 0);
    if (fd < 0)
        return false;
    char name[8] = "";
    bool trusted = read(fd, name, sizeof name - 1) > 0 && strcmp(name, "tsc\n") == 0;
    close(fd);
    return trusted;
#else
    return clock_counter() != 0;
#endif
}

/* Takes the closest pair of a few tries, since an interrupt between reading the two clocks would
 * skew the rate. */
static Reading read_both_clocks(void)
{
    Reading best = {0};
    uint64_t best_spread = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        uint64_t before = clock_counter();
        uint64_t ns = clock_ns();
        uint64_t spread = clock_counter() - before;
        if (spread < best_spread) {
            best_spread = spread;
            best = (Reading){ns, before + spread / 2};
        }
    }
    return best;
}

static double tick_ns(void)
{
    Reading now = read_both_clocks();
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}

void clock_calibrate(void)
{
    unit_clock = (UnitClock){counter_is_trusted(), SYSTEM_CLOCK_SHIFT};
    if (!unit_clock.has_counter)
        return;
    origin = read_both_clocks();
    while (clock_ns() - origin.ns < CALIBRATION_NS)
        continue;
    double tick = tick_ns();
    unit_clock.shift = 0;
    while (tick * (2U << unit_clock.shift) <= LONGEST_UNIT_NS)
        unit_clock.shift++;
}

uint64_t clock_units(void)
{
    return (unit_clock.has_counter ? clock_counter() : clock_ns()) >> unit_clock.shift;
}

uint32_t clock_unit_length(void)
{
    double tick = unit_clock.has_counter ? tick_ns() : 1;
    return (uint32_t)(tick * (1U << (unit_clock.shift + STEP_UNIT_FRACTION_BITS)));
}
