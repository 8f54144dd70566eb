#include "agent/core/sampling/sampler.h"

#include "agent/core/os/clock.h"
#include "agent/core/os/thread_state.h"
#include "agent/core/pause.h"
#include "agent/core/sampling/modules.h"
#include "agent/core/trace/names.h"

#include <errno.h>

enum {
    /* After a walk, no sample is taken for so many times as long. However deep its stack and
     * however high the rate, a thread keeps most of its time for itself. */
    REST_PER_WALK = 3
};

static const AgentOptions *settings;
/* Under the spool's lock. */
static int sampling_signal;
static int64_t unaccounted_ns;

void sampler_set_options(const AgentOptions *options)
{
    settings = options;
}

void sampler_set_signal(int signal)
{
    sampling_signal = signal;
}

uint64_t sampler_take_unrecorded(void)
{
    int64_t samples =
        unaccounted_ns > 0 ? unaccounted_ns / (1000000000 / settings->sample_rate) : 0;
    unaccounted_ns = 0;
    return (uint64_t)samples;
}

static void stop_sampling(ThreadSampler *sampler)
{
    bool has_timer = sampler->signal && !settings->wall_clock;
    sampler->signal = 0;
    if (!has_timer)
        return;
    unaccounted_ns += cpu_timer_stop(&sampler->timer);
    unaccounted_ns += (int64_t)sampler->missed * sampler->timer.interval_ns;
    sampler->missed = 0;
}

void sampler_update_thread(ThreadSampler *sampler, pid_t id)
{
    if (!sampling_signal || pause_is_on())
        stop_sampling(sampler);
    else if (sampler->signal || !stack_record_reserve(&sampler->stack, settings->most_frames))
        return;
    else if (settings->wall_clock ||
             cpu_timer_start(&sampler->timer, id, sampling_signal, settings->sample_rate))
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

static bool is_due_by_cpu_time(ThreadSampler *sampler)
{
    int saved_errno = errno;
    sampler->due = cpu_timer_take(&sampler->timer);
    errno = saved_errno;
    bool is_resting = sampler->timer.read_ns < sampler->rest_until_ns;
    sampler->missed += sampler->due.lost + (is_resting ? sampler->due.count : 0);
    return sampler->due.count && !is_resting;
}

bool sampler_begin(ThreadSampler *sampler, const void *interrupted)
{
    if (!sampler->signal ||
        !(settings->wall_clock ? sampler->wall.is_signalled : is_due_by_cpu_time(sampler)))
        return false;
    sampler->wall.interrupted = (uintptr_t)interrupted;
    sampler->walk_start_ns = clock_ns();
    modules_ask_for_look(sampler->walk_start_ns);
    stack_record_clear(&sampler->stack);
    return true;
}

static bool write_sample(ThreadSampler *sampler, uint64_t more, unsigned activity)
{
    if (!stack_record_write(&sampler->stack, &sampler->stream, RECORD_SAMPLE, more, activity))
        return false;
    if (++sampler->in_chunk == settings->chunk_samples) {
        record_stream_close(&sampler->stream);
        sampler->in_chunk = 0;
    }
    return true;
}

/* One slow walk may have been held up by the machine, so it takes two in a row to earn a rest. */
static int64_t rest_after_walk(ThreadSampler *sampler, int64_t walk_ns)
{
    int64_t shorter_ns = walk_ns < sampler->last_walk_ns ? walk_ns : sampler->last_walk_ns;
    sampler->last_walk_ns = walk_ns;
    return REST_PER_WALK * shorter_ns;
}

/* Writes the sample, and hands the thread back to the wall sampler. */
static void end_wall_sample(ThreadSampler *sampler, ThreadActivity activity)
{
    sampler->missed = write_sample(sampler, sampler->missed, activity) ? 0 : sampler->missed + 1;
    WallState *state = &sampler->wall;
    state->waits_in_handler = clock_thread_absence().waits;
    uint64_t now_ns = clock_ns();
    state->rest_until_ns =
        now_ns + (uint64_t)rest_after_walk(sampler, (int64_t)(now_ns - sampler->walk_start_ns));
    state->is_signalled = false;
}

static void end_cpu_sample(ThreadSampler *sampler, ThreadActivity activity)
{
    DueSamples due = sampler->due;
    /* The one number that the record has is for lost samples, or else for more in the kernel. */
    bool is_in_kernel = due.source == SAMPLE_IN_KERNEL;
    unsigned marks = (unsigned)activity | due.source;
    if (is_in_kernel && !write_sample(sampler, due.count - 1, marks))
        sampler->missed += due.count;
    for (uint64_t i = 0; !is_in_kernel && i < due.count; i++)
        sampler->missed = write_sample(sampler, sampler->missed, marks) ? 0 : sampler->missed + 1;
    /* The CPU clock costs a system call, so it is read only after a walk that may have been long.
     */
    const CpuTimer *timer = &sampler->timer;
    if ((REST_PER_WALK + 1) * (int64_t)(clock_ns() - sampler->walk_start_ns) > timer->interval_ns) {
        int64_t now_ns = (int64_t)clock_read(CLOCK_THREAD_CPUTIME_ID);
        sampler->rest_until_ns = now_ns + rest_after_walk(sampler, now_ns - timer->read_ns);
    } else {
        sampler->last_walk_ns = 0;
    }
}

void sampler_write(ThreadSampler *sampler, ThreadActivity activity)
{
    (settings->wall_clock ? end_wall_sample : end_cpu_sample)(sampler, activity);
}

void sampler_note_worker(ThreadSampler *sampler)
{
    if (!settings->wall_clock)
        cpu_timer_want_only_total(&sampler->timer);
}

bool sampler_repeat(ThreadSampler *sampler, uint64_t samples)
{
    return write_sample(sampler, samples - 1, ACTIVITY_WAITING);
}
