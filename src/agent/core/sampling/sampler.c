#include "agent/core/sampling/sampler.h"

#include "agent/core/os/clock.h"
#include "agent/core/os/thread_state.h"
#include "agent/core/pause.h"
#include "agent/core/trace/names.h"
#include "format/hash.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A timer that is due while it is being set fires then, and not at a tick. */
    SOONEST_EXPIRY_NS = 20000,
    /* Fewer frames are walked well within a tick. */
    LONG_WALK_FRAMES = 2048,
};

static const AgentOptions *settings;
static int sampling_signal;

void sampler_configure(const AgentOptions *options)
{
    settings = options;
    Field fields[] = {field_number(options->sample_rate), field_number(options->wall_clock)};
    names_add(RECORD_SAMPLE_SETTINGS, fields, FIELD_COUNT(fields));
    record_streams_prepare_for_handlers();
}

uint32_t sampler_set_signal(int signal)
{
    sampling_signal = signal;
    return signal && settings->wall_clock ? settings->sample_rate : 0;
}

static struct timespec as_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

/* A random start, or threads that live for less than an interval would never be seen. The kernel
 * looks at a timer only at its ticks, so one that is to fire at the first must be due at once. */
static uint64_t first_expiry_ns(pid_t id, uint64_t interval_ns)
{
    struct timespec tick = {0, 1};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    uint64_t random_ns = hash_bytes(&id, sizeof id, clock_ns()) % interval_ns;
    return random_ns - random_ns % (uint64_t)tick.tv_nsec + SOONEST_EXPIRY_NS;
}

/* By system call, because older C libraries allocate for a timer. */
static bool start_timer(ThreadSampler *sampler, pid_t id)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = sampling_signal};
    event._sigev_un._tid = id;
    uint64_t interval_ns = 1000000000 / settings->sample_rate;
    struct itimerspec schedule = {as_timespec(interval_ns),
                                  as_timespec(first_expiry_ns(id, interval_ns))};
    return syscall(SYS_timer_create, clock_of_thread(id), &event, &sampler->timer) == 0 &&
           syscall(SYS_timer_settime, sampler->timer, 0, &schedule, NULL) == 0;
}

static void stop_sampling(ThreadSampler *sampler)
{
    if (sampler->signal && !settings->wall_clock)
        syscall(SYS_timer_delete, sampler->timer);
    sampler->signal = 0;
}

void sampler_update_thread(ThreadSampler *sampler, pid_t id)
{
    if (!sampling_signal || pause_is_on())
        stop_sampling(sampler);
    else if (sampler->signal || !stack_record_reserve(&sampler->stack, settings->most_frames))
        return;
    else if (settings->wall_clock || start_timer(sampler, id))
        sampler->signal = sampling_signal;
    else if (!thread_is_gone(id))
        names_add(RECORD_UNSAMPLED, &(Field){.number = (uint64_t)errno}, 1);
}

void sampler_close_thread(ThreadSampler *sampler)
{
    stop_sampling(sampler);
    record_stream_close(&sampler->stream);
    pages_release(&sampler->stack.fields);
}

/* The timer runs during a walk too, so a walk that outlasts it would follow itself forever. The
 * clock costs a system call, so only a walk that comes after a long one is timed. */
static uint64_t end_of_rest_ns(const ThreadSampler *sampler)
{
    uint64_t now_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
    return sampler->walk_start_ns ? now_ns + 3 * (now_ns - sampler->walk_start_ns) : now_ns;
}

bool sampler_begin(ThreadSampler *sampler, const void *interrupted)
{
    if (!sampler->signal || (settings->wall_clock && !sampler->wall.is_signalled))
        return false;
    if (settings->wall_clock) {
        sampler->wall.interrupted = (uintptr_t)interrupted;
        sampler->wall.walk_start_ns = clock_ns();
    } else {
        long missed = syscall(SYS_timer_getoverrun, sampler->timer);
        sampler->missed += missed > 0 ? (uint64_t)missed : 0;
        sampler->walk_start_ns = sampler->rest_until_ns ? clock_read(CLOCK_THREAD_CPUTIME_ID) : 0;
        if (sampler->walk_start_ns < sampler->rest_until_ns) {
            sampler->missed++;
            return false;
        }
    }
    stack_record_clear(&sampler->stack);
    return true;
}

static bool write_sample(ThreadSampler *sampler, uint64_t more, ThreadActivity activity)
{
    if (!stack_record_write(&sampler->stack, &sampler->stream, RECORD_SAMPLE, more, activity))
        return false;
    if (++sampler->in_chunk == settings->chunk_samples) {
        record_stream_close(&sampler->stream);
        sampler->in_chunk = 0;
    }
    return true;
}

/* Hands the thread back to the wall sampler. */
static void end_wall_sample(WallState *state)
{
    state->waits_in_handler = clock_thread_absence().waits;
    /* However deep its stack, the thread keeps most of its time for itself. */
    uint64_t now_ns = clock_ns();
    state->rest_until_ns = now_ns + 3 * (now_ns - state->walk_start_ns);
    state->is_signalled = false;
}

void sampler_write(ThreadSampler *sampler, ThreadActivity activity)
{
    bool is_long = sampler->stack.count > LONG_WALK_FRAMES;
    sampler->missed = write_sample(sampler, sampler->missed, activity) ? 0 : sampler->missed + 1;
    if (settings->wall_clock)
        end_wall_sample(&sampler->wall);
    else
        sampler->rest_until_ns = is_long ? end_of_rest_ns(sampler) : 0;
}

bool sampler_repeat(ThreadSampler *sampler, uint64_t samples)
{
    return write_sample(sampler, samples - 1, ACTIVITY_WAITING);
}
