#include "agent/core/sampling/wall_sampler.h"

#include "agent/core/os/descriptor.h"
#include "agent/core/os/helper_thread.h"
#include "agent/core/status.h"
#include "agent/core/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    TICKS_PER_REPEAT = 8,
    LONGEST_SYSTEM_CALL_BYTES = 4,
    /* Mono drops the signal of a thread that is starting or ending. */
    PATIENCE_NS = 100000000,
};

typedef struct {
    bool is_waiting;
    long waits;
} Schedule;

static _Atomic uint64_t interval_ns;
/* It grows at each start and stop, so that the thread of an earlier recording ends. */
static atomic_uint generation;
static pthread_mutex_t during_round = PTHREAD_MUTEX_INITIALIZER;

static void read_task_file(pid_t id, const char *name, char *text, size_t size)
{
    snprintf(text, size, "/proc/self/task/%d/%s", (int)id, name);
    int fd = descriptor_open(text, O_RDONLY, 0);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    text[length > 0 ? length : 0] = '\0';
}

/* A system call that is to be restarted is interrupted one instruction back. Where the kernel does
 * not say, the other signs must do. */
static bool may_wait_at(pid_t id, uintptr_t address)
{
    char text[256];
    read_task_file(id, "syscall", text, sizeof text);
    const char *last = strrchr(text, ' ');
    return last ? strtoull(last, NULL, 16) - address <= LONGEST_SYSTEM_CALL_BYTES : !*text;
}

static Schedule read_schedule(pid_t id)
{
    char text[4096];
    read_task_file(id, "status", text, sizeof text);
    const char *label = "\nvoluntary_ctxt_switches:";
    const char *waits = strstr(text, label);
    return (Schedule){strstr(text, "\nState:\tS") != NULL,
                      waits ? strtol(waits + strlen(label), NULL, 10) : -1};
}

static void repeat_sample(ThreadSampler *sampler, uint64_t ticks)
{
    if (ticks && sampler_repeat(sampler, ticks))
        sampler->wall.due -= ticks;
}

static void visit(AgentThread *thread, void *elapsed_ticks)
{
    ThreadSampler *sampler = &thread->sampler;
    WallState *state = &sampler->wall;
    uint64_t now_ns = clock_ns();
    uint64_t ticks = *(const uint64_t *)elapsed_ticks;
    int signal = sampler->signal;
    if (!signal) {
        state->due = 0;
        state->stays_put = state->was_waiting = false;
        return;
    }
    state->due += ticks;
    if (state->is_signalled ? now_ns < state->signalled_ns + PATIENCE_NS
                            : now_ns < state->rest_until_ns)
        return;
    uint64_t cpu_ns = clock_read(clock_of_thread(thread->id));
    if (!state->stays_put || cpu_ns != state->cpu_ns) {
        if (state->stays_put)
            repeat_sample(sampler, state->due - 1);
        /* Having run the handler, the thread goes back to its wait: one switch, and no more. */
        Schedule schedule = read_schedule(thread->id);
        state->stays_put = !state->stays_put && !state->is_signalled && state->was_waiting &&
                           schedule.is_waiting && schedule.waits == state->waits_in_handler + 1 &&
                           may_wait_at(thread->id, state->interrupted);
        state->was_waiting = schedule.is_waiting;
        state->cpu_ns = cpu_ns;
    }
    if (state->stays_put) {
        repeat_sample(sampler, state->due >= TICKS_PER_REPEAT ? state->due : 0);
        return;
    }
    sampler->missed += state->due - 1;
    state->due = 0;
    state->signalled_ns = now_ns;
    state->is_signalled = true;
    syscall(SYS_tgkill, getpid(), thread->id, signal);
}

/* Returns whether to go on. */
static bool do_round(unsigned own_generation, uint64_t elapsed_ticks)
{
    pthread_mutex_lock(&during_round);
    bool is_wanted = status_is_recording() && generation == own_generation;
    if (is_wanted)
        threads_visit_slowly(visit, &elapsed_ticks);
    pthread_mutex_unlock(&during_round);
    return is_wanted;
}

static void *run(void *own_generation)
{
    locks_note_signals_blocked();
    descriptors_go_private();
    uint64_t next_ns = clock_ns();
    uint64_t late_ticks;
    do {
        next_ns += interval_ns;
        struct timespec next = {(time_t)(next_ns / 1000000000), (long)(next_ns % 1000000000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        late_ticks = (clock_ns() - next_ns) / interval_ns;
        next_ns += late_ticks * interval_ns;
    } while (do_round((unsigned)(uintptr_t)own_generation, 1 + late_ticks));
    return NULL;
}

void wall_sampler_start(uint32_t rate)
{
    interval_ns = 1000000000 / rate;
    if (!helper_thread_start_with("jitwick sampler", run, (void *)(uintptr_t)++generation))
        status_fail("cannot start the sampler's thread", EAGAIN);
}

void wall_sampler_stop(void)
{
    generation++;
    pthread_mutex_lock(&during_round);
    pthread_mutex_unlock(&during_round);
}

void wall_sampler_abandon(void)
{
    pthread_mutex_init(&during_round, NULL);
}
