#include "agent/core/sampler.h"

#include "agent/core/clock.h"
#include "agent/core/names.h"
#include "agent/core/pause.h"
#include "agent/core/threads.h"
#include "format/hash.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const AgentOptions *settings;
static int sampling_signal;

void sampler_configure(const AgentOptions *options)
{
    settings = options;
    Field fields[] = {field_number(options->sample_rate), field_number(options->wall_clock)};
    names_add(RECORD_SAMPLE_SETTINGS, fields, FIELD_COUNT(fields));
}

void sampler_use_signal(int signal)
{
    agent_lock();
    sampling_signal = signal;
    threads_follow_settings();
    agent_unlock();
}

static struct timespec as_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

/* By system call, because older C libraries allocate for a timer. */
static bool start_timer(ThreadSampler *sampler, pthread_t handle, pid_t id)
{
    clockid_t clock = CLOCK_MONOTONIC;
    if (!settings->wall_clock && (errno = pthread_getcpuclockid(handle, &clock)))
        return false;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = sampling_signal};
    event._sigev_un._tid = id;
    if (syscall(SYS_timer_create, clock, &event, &sampler->timer) != 0)
        return false;
    sampler->has_timer = true;
    /* A random start, or threads that live for less than an interval would never be seen. */
    uint64_t interval_ns = 1000000000 / settings->sample_rate;
    uint64_t first_ns = 1 + hash_bytes(&id, sizeof id, clock_ns()) % interval_ns;
    struct itimerspec schedule = {as_timespec(interval_ns), as_timespec(first_ns)};
    return syscall(SYS_timer_settime, sampler->timer, 0, &schedule, NULL) == 0;
}

static void stop_timer(ThreadSampler *sampler)
{
    if (!sampler->has_timer)
        return;
    sampler->has_timer = false;
    syscall(SYS_timer_delete, sampler->timer);
}

void sampler_update_thread(ThreadSampler *sampler, pthread_t handle, pid_t id)
{
    if (!sampling_signal || pause_is_on())
        stop_timer(sampler);
    else if (!sampler->has_timer && stack_record_reserve(&sampler->stack, settings->most_frames) &&
             !start_timer(sampler, handle, id))
        names_add(RECORD_UNSAMPLED, &(Field){.number = (uint64_t)errno}, 1);
}

void sampler_close_thread(ThreadSampler *sampler)
{
    stop_timer(sampler);
    record_stream_close(&sampler->stream);
    pages_release(&sampler->stack.fields);
}

void sampler_write(ThreadSampler *sampler, ThreadActivity activity)
{
    long missed = syscall(SYS_timer_getoverrun, sampler->timer);
    stack_record_write(&sampler->stack, &sampler->stream, RECORD_SAMPLE,
                       missed > 0 ? (uint64_t)missed : 0, activity);
    if (++sampler->in_chunk == settings->chunk_samples) {
        record_stream_close(&sampler->stream);
        sampler->in_chunk = 0;
    }
}
