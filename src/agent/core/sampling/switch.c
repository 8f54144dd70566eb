#include "agent/core/sampling/switch.h"

#include "agent/core/os/helper_thread.h"
#include "agent/core/threads.h"
#include "agent/core/trace/names.h"

/* Under the spool's lock. Threads go by the tick until both the signal and perf events are ready.
 */
static const AgentOptions *settings;
static int sampling_signal;
static bool perf_is_prepared;
static const char *recorded_refusal;

static void record_timer(uint64_t unrecorded_samples)
{
    const char *refusal = settings->tick_timer ? "tick-timer was asked for" : perf_events_refusal();
    Field fields[] = {field_number(unrecorded_samples), field_text(refusal)};
    if (unrecorded_samples || refusal != recorded_refusal)
        names_add(RECORD_SAMPLE_TIMER, fields, FIELD_COUNT(fields));
    recorded_refusal = refusal;
}

static void offer_perf(void)
{
    cpu_timers_allow_perf(sampling_signal && perf_is_prepared && !settings->wall_clock &&
                          !settings->tick_timer && perf_signal_forward_to(sampling_signal));
}

static void *prepare_perf(void *unused)
{
    locks_note_signals_blocked();
    bool is_prepared = perf_events_prepare();
    spool_lock();
    perf_is_prepared = is_prepared;
    if (sampling_signal && !settings->wall_clock) {
        offer_perf();
        record_timer(0);
    }
    spool_unlock();
    return unused;
}

void sampler_configure(const AgentOptions *options)
{
    Field fields[] = {field_number(options->sample_rate), field_number(options->wall_clock),
                      field_number(true) /* stacks have native callers */};
    names_add(RECORD_SAMPLE_SETTINGS, fields, FIELD_COUNT(fields));
    record_streams_prepare_for_handlers();
    spool_lock();
    settings = options;
    perf_is_prepared = false;
    recorded_refusal = NULL;
    sampler_set_options(options);
    spool_unlock();
    if (!options->wall_clock && !options->tick_timer)
        helper_thread_start(HELPER_THREAD_PREFIX "perf", prepare_perf);
}

bool sampler_take_signal(int signal, void (*handler)(int, siginfo_t *, void *), int held)
{
    struct sigaction old;
    struct sigaction ours = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (held)
        sigaddset(&ours.sa_mask, held);
    return sigaction(signal, NULL, &old) == 0 &&
           (old.sa_handler == SIG_DFL || old.sa_sigaction == handler) &&
           sigaction(signal, &ours, NULL) == 0;
}

void sampler_use_signal(int signal)
{
    wall_sampler_stop();
    spool_lock();
    bool is_change = signal != sampling_signal;
    sampling_signal = signal;
    offer_perf();
    sampler_set_signal(signal);
    threads_follow_settings();
    if (is_change && !settings->wall_clock)
        record_timer(sampler_take_unrecorded());
    spool_unlock();
    if (signal && settings->wall_clock)
        wall_sampler_start(settings->sample_rate);
}
