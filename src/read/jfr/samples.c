/* Which of a recording's samplers is shown, and what time each of its samples stands for. */
#include "read/jfr/process.h"

#include <math.h>

enum {
    /* What async-profiler takes when its settings say 0. */
    USUAL_CPU_PERIOD_NS = 10000000,
    USUAL_WALL_PERIOD_NS = 50000000,
    /* It writes one event for up to so many samples of a thread that sleeps. */
    LARGEST_BATCH = 1000,
};

static const SampleClock clocks[JFR_SAMPLER_COUNT] = {
    [JFR_JAVA_SAMPLER] = SAMPLED_BY_JFR,
    [JFR_NATIVE_SAMPLER] = SAMPLED_BY_JFR_IN_NATIVE_CODE,
    [JFR_CPU_TIME_SAMPLER] = SAMPLED_BY_CPU_TIME,
    [JFR_ASYNC_EVENT_SAMPLER] = SAMPLED_BY_CPU_TIME,
    [JFR_ASYNC_WALL_SAMPLER] = SAMPLED_BY_WALL_CLOCK,
};

const char *jfr_samples_event(const JfrProcess *process)
{
    const char *event =
        process->all_settings[JFR_BY_ASYNC_PROFILER].values[JFR_RECORDING][JFR_EVENT];
    return event ? event : "";
}

static void plan_for_jdk(JfrProcess *process)
{
    JfrSamples *samples = &process->samples;
    const JfrSettings *settings = process->settings;
    gboolean wants_waiting = process->input->sink->wants_waiting;
    gboolean has_native = process->counts[JFR_NATIVE_SAMPLE] > 0;
    gboolean by_cpu_time =
        process->counts[JFR_CPU_TIME_SAMPLE] > 0 && !(wants_waiting && has_native);
    samples->is_shown[JFR_CPU_TIME_SAMPLER] = by_cpu_time;
    samples->is_shown[JFR_JAVA_SAMPLER] = !by_cpu_time;
    samples->is_shown[JFR_NATIVE_SAMPLER] = wants_waiting;
    process->input->profile->has_waiting_samples |= has_native;

    samples->periods_ns[JFR_JAVA_SAMPLER] =
        jfr_duration_ns(settings->values[JFR_EXECUTION_SAMPLE][JFR_PERIOD]);
    samples->periods_ns[JFR_NATIVE_SAMPLER] =
        jfr_duration_ns(settings->values[JFR_NATIVE_SAMPLE][JFR_PERIOD]);
    /* A throttle such as 500/s is shared out over the processors, and then only samples tell. */
    gint64 asked_ns = jfr_duration_ns(settings->values[JFR_CPU_TIME_SAMPLE][JFR_THROTTLE]);
    gint64 shortest_ns = jfr_span_ns(process, (gint64)process->survey->shortest_period_ticks);
    samples->periods_ns[JFR_CPU_TIME_SAMPLER] =
        asked_ns && (double)asked_ns < 1.01 * (double)shortest_ns ? asked_ns : MAX(shortest_ns, 0);
}

static gint64 async_period_ns(const JfrSettings *settings, JfrSetting setting, gint64 usual_ns)
{
    gint64 period_ns = jfr_setting_number(settings, JFR_EXECUTION_SAMPLE, setting);
    return period_ns || !settings->values[JFR_EXECUTION_SAMPLE][setting] ? period_ns : usual_ns;
}

static void plan_for_async_profiler(JfrProcess *process)
{
    static const char *const cpu_clocks[] = {"cpu", "cpu-clock", "itimer", "ctimer", NULL};
    JfrSamples *samples = &process->samples;
    const JfrSettings *settings = process->settings;
    const char *event = jfr_samples_event(process);
    gboolean has_wall_option = settings->values[JFR_EXECUTION_SAMPLE][JFR_WALL_INTERVAL] != NULL;
    samples->has_only_wall_clock = g_str_equal(event, "wall") || (!*event && has_wall_option);
    samples->has_two_samplers = has_wall_option && !samples->has_only_wall_clock;
    gboolean by_wall_clock = samples->has_only_wall_clock ||
                             (samples->has_two_samplers && process->input->sink->wants_waiting);
    samples->is_shown[JFR_ASYNC_WALL_SAMPLER] = by_wall_clock;
    samples->is_shown[JFR_ASYNC_EVENT_SAMPLER] = !by_wall_clock;
    process->input->profile->has_waiting_samples |= has_wall_option || by_wall_clock;

    samples->periods_ns[JFR_ASYNC_EVENT_SAMPLER] =
        g_strv_contains(cpu_clocks, event)
            ? async_period_ns(settings, JFR_INTERVAL, USUAL_CPU_PERIOD_NS)
            : 0;
    samples->periods_ns[JFR_ASYNC_WALL_SAMPLER] = async_period_ns(
        settings, has_wall_option ? JFR_WALL_INTERVAL : JFR_INTERVAL, USUAL_WALL_PERIOD_NS);
}

/* A profile's rates are whole. Where a period is longer than its rate says, the rest of its time is
 * passed on as samples that were missed. */
static guint rate_of(gint64 period_ns)
{
    return period_ns > 0 ? (guint)ceil(0.9999e9 / (double)period_ns) : 0;
}

void jfr_samples_start_chunk(JfrProcess *process)
{
    if (process->writer == JFR_BY_JDK)
        plan_for_jdk(process);
    else
        plan_for_async_profiler(process);
}

static ThreadState state_named(const char *name)
{
    static const struct {
        const char *start;
        ThreadState state;
    } states[] = {
        {"STATE_RUNNABLE", THREAD_STATE_RUNNING}, {"STATE_SLEEPING", THREAD_STATE_WAITING},
        {"STATE_PARKED", THREAD_STATE_WAITING},   {"STATE_IN_OBJECT_WAIT", THREAD_STATE_WAITING},
        {"STATE_BLOCKED", THREAD_STATE_BLOCKED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        if (g_str_has_prefix(name, states[i].start))
            return states[i].state;
    }
    return THREAD_STATE_UNKNOWN;
}

static JfrSampler sampler_of(const JfrProcess *process, const JfrValues *event, ThreadState *state)
{
    JfrKind kind = event->type->kind;
    *state = kind == JFR_NATIVE_SAMPLE ? THREAD_STATE_UNKNOWN : THREAD_STATE_RUNNING;
    if (kind == JFR_NATIVE_SAMPLE || kind == JFR_CPU_TIME_SAMPLE)
        return kind == JFR_NATIVE_SAMPLE ? JFR_NATIVE_SAMPLER : JFR_CPU_TIME_SAMPLER;
    if (process->writer == JFR_BY_JDK)
        return JFR_JAVA_SAMPLER;
    const JfrSamples *samples = &process->samples;
    gboolean is_wall = kind == JFR_WALL_CLOCK_SAMPLE || samples->has_only_wall_clock;
    if (!is_wall && !samples->has_two_samplers)
        return JFR_ASYNC_EVENT_SAMPLER;
    /* Only the sampler by the wall clock finds out a thread's state. */
    ThreadState stated = state_named(jfr_text(process->survey->constants, event, JFR_STATE));
    if (!is_wall && stated == THREAD_STATE_UNKNOWN)
        return JFR_ASYNC_EVENT_SAMPLER;
    *state = stated;
    return JFR_ASYNC_WALL_SAMPLER;
}

static gint64 period_at(const JfrProcess *process, JfrSampler sampler, JfrKind kind, gint64 time_ns)
{
    return time_ns < process->settings->period_changed_ns[kind]
               ? jfr_duration_ns(process->settings->earlier_period[kind])
               : process->samples.periods_ns[sampler];
}

static void count_missed(JfrSamplerTotals *totals, JfrStackEvent *sample, gint64 each_ns)
{
    totals->owed += sample->count * ((double)each_ns * 1e-9 * sample->rate - 1);
    if (sample->rate == 0 || totals->owed < -1)
        totals->owed = 0;
    if (totals->owed >= 0.5) {
        sample->missed = (guint32)MIN(totals->owed + 0.5, G_MAXINT32);
        totals->owed = MIN(totals->owed - sample->missed, 0.5);
    }
}

/* So that a range of time takes its own part of a sleep. */
static void add_one_by_one(JfrProcess *process, JfrStackEvent sample, gint64 span_ns)
{
    gint64 count = (gint64)sample.count;
    gint64 start_ns = sample.time_ns;
    sample.count = 1;
    for (gint64 i = 0; i < count; i++) {
        sample.time_ns = MIN(start_ns + span_ns / (count - 1) * i, LARGEST_AMOUNT);
        jfr_stack_events_add(process, &sample);
        sample.missed = 0;
    }
}

static void note_sampler(JfrProcess *process, JfrSampler sampler, gint64 period_ns)
{
    Profile *profile = process->input->profile;
    process->samples.samplers[sampler].period_ns = period_ns;
    gboolean is_timed = period_ns || sampler != JFR_ASYNC_EVENT_SAMPLER;
    profile->precision.sample_clocks |= is_timed ? clocks[sampler] : SAMPLED_BY_ANOTHER_EVENT;
    profile->samples_wall_clock =
        sampler == JFR_ASYNC_WALL_SAMPLER || sampler == JFR_NATIVE_SAMPLER ||
        (sampler == JFR_JAVA_SAMPLER && process->input->sink->wants_waiting);
    /* Native samples are scaled to the rate of the others, whichever come first. */
    if (!profile->reported_rate)
        profile->reported_rate =
            rate_of(sampler == JFR_NATIVE_SAMPLER ? process->samples.periods_ns[JFR_JAVA_SAMPLER]
                                                  : period_ns);
}

void jfr_take_sample(JfrProcess *process, const JfrValues *event)
{
    JfrKind kind = event->type->kind;
    JfrStackEvent sample = {
        .kind = BATCH_SAMPLE,
        .thread = jfr_thread_of(process, event),
        .stack = jfr_number(event, JFR_FAILED) ? 0 : jfr_number(event, JFR_ITS_STACK),
        .time_ns = jfr_time_ns(process, event)};
    JfrSampler sampler = sampler_of(process, event, &sample.state);
    JfrSamplerTotals *totals = &process->samples.samplers[sampler];
    gint64 count =
        kind == JFR_WALL_CLOCK_SAMPLE ? CLAMP(jfr_amount(event, JFR_AMOUNT), 1, G_MAXINT32) : 1;
    if (!process->samples.is_shown[sampler]) {
        totals->left_out += count;
        return;
    }
    gint64 period_ns = period_at(process, sampler, kind, sample.time_ns);
    if (totals->shown == 0 || period_ns != totals->period_ns)
        note_sampler(process, sampler, period_ns);
    totals->shown += count;
    process->samples.biased += jfr_number(event, JFR_BIASED) != 0;

    gint64 span_ns = jfr_span_ns(process, jfr_amount(event, JFR_DURATION));
    sample.count = (double)count;
    sample.rate = rate_of(period_ns);
    count_missed(totals, &sample, kind == JFR_CPU_TIME_SAMPLE && span_ns ? span_ns : period_ns);
    if (count > 1 && count <= LARGEST_BATCH && process->input->sink->wants_every_time)
        add_one_by_one(process, sample,
                       span_ns ? span_ns : MIN(period_ns, LARGEST_AMOUNT / count) * (count - 1));
    else
        jfr_stack_events_add(process, &sample);
}
