#include "agent/mono/call_events.h"

#include "agent/core/pause.h"
#include "agent/core/threads.h"
#include "agent/mono/identity.h"

static MonoProfilerHandle counting_profiler;
static MonoProfilerCallInstrumentationFlags wanted_events;

static MonoProfilerCallInstrumentationFlags choose_events(MonoProfiler *profiler,
                                                          MonoMethod *method)
{
    (void)profiler;
    return identity_of_method(method).id_for_calls ? wanted_events
                                                   : MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
}

static uint32_t recorded_number(MonoMethod *method)
{
    return known_method_get(&known_methods, key_of(method)).id_for_calls;
}

OFF_THE_HOT_PATH static void count_slowly(MonoMethod *method)
{
    AgentThread *thread = thread_attach();
    TraceCounter *counter = thread ? counters_insert(&thread->counters, key_of(method),
                                                     identity_of_method(method).id_for_calls)
                                   : NULL;
    if (counter)
        counter->count++;
}

static void on_counted_enter(MonoProfiler *profiler, MonoMethod *method,
                             MonoProfilerCallContext *context)
{
    (void)profiler;
    (void)context;
    TraceCounter *counter =
        counters_find(&current_thread->counters, key_of(method), sizeof *counter);
    if (counter)
        counter->count++;
    else
        count_slowly(method);
}

OFF_THE_HOT_PATH static void enter_slowly(MonoMethod *method)
{
    AgentThread *thread = thread_attach();
    if (!thread)
        return;
    KnownMethod known = known_method_get(&known_methods, key_of(method));
    if (!known.id) {
        calls_begin_aside(&thread->calls, TRACE_FRAME_PROFILER);
        known = identity_of_method(method);
        calls_end_aside(&thread->calls, TRACE_FRAME_PROFILER);
    }
    calls_enter(&thread->calls, method, known.id_for_calls);
}

static void on_enter(MonoProfiler *profiler, MonoMethod *method, MonoProfilerCallContext *context)
{
    (void)profiler;
    (void)context;
    if (!calls_try_enter(&current_thread->calls, method, recorded_number(method)))
        enter_slowly(method);
}

OFF_THE_HOT_PATH static void leave_slowly(MonoMethod *method)
{
    AgentThread *thread = thread_attach();
    if (thread)
        calls_leave(&thread->calls, method);
}

static void on_leave(MonoProfiler *profiler, MonoMethod *method, MonoProfilerCallContext *context)
{
    (void)profiler;
    (void)context;
    if (!calls_try_leave(&current_thread->calls, method))
        leave_slowly(method);
}

/* A tail call only leaves its method: Mono raises a separate enter for the target. */
static void on_tail_call(MonoProfiler *profiler, MonoMethod *method, MonoMethod *target)
{
    (void)target;
    on_leave(profiler, method, NULL);
}

static void on_exception_leave(MonoProfiler *profiler, MonoMethod *method, MonoObject *exception)
{
    (void)exception;
    on_leave(profiler, method, NULL);
}

/* Its address stands in for a method while the cost of an event is measured. */
static char probe_method;

/* Mono's dispatcher cannot be called from outside, so this does the same work: it walks a list of
 * profilers and calls each one's callback. */
typedef struct Listener {
    const struct Listener *volatile next;
    MonoProfilerMethodEnterCallback volatile callback;
} Listener;

static void dispatch(const Listener *listener, MonoMethod *method, MonoProfilerCallContext *context)
{
    for (; listener; listener = listener->next)
        listener->callback(NULL, method, context);
}

static void enter_and_leave_probe(void)
{
    static const Listener enters = {NULL, on_enter};
    static const Listener leaves = {NULL, on_leave};
    static __typeof__(dispatch) *volatile const raise_event = dispatch;
    raise_event(&enters, (MonoMethod *)&probe_method, NULL);
    raise_event(&leaves, (MonoMethod *)&probe_method, NULL);
}

static void measure_event_cost(void)
{
    AgentThread *thread = thread_attach();
    if (!thread)
        return;
    known_method_put(&known_methods, key_of(&probe_method),
                     (KnownMethod){.id = TRACE_FIRST_METHOD, .id_for_calls = TRACE_FIRST_METHOD});
    calls_measure_cost(&thread->calls, enter_and_leave_probe);
}

/* Timed calls go on through a pause, to keep track of the stack. */
void call_events_follow_pause(void)
{
    if (counting_profiler)
        mono_profiler_set_method_enter_callback(counting_profiler,
                                                pause_is_on() ? NULL : on_counted_enter);
}

void call_events_start(MonoProfilerHandle profiler, const AgentOptions *options)
{
    wanted_events = MONO_PROFILER_CALL_INSTRUMENTATION_ENTER;
    if (options->events & EVENT_CALLS) {
        wanted_events |= MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE |
                         MONO_PROFILER_CALL_INSTRUMENTATION_TAIL_CALL |
                         MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE;
        measure_event_cost();
        mono_profiler_set_method_enter_callback(profiler, on_enter);
        mono_profiler_set_method_leave_callback(profiler, on_leave);
        mono_profiler_set_method_tail_call_callback(profiler, on_tail_call);
        mono_profiler_set_method_exception_leave_callback(profiler, on_exception_leave);
    } else {
        counting_profiler = profiler;
        call_events_follow_pause();
    }
    mono_profiler_set_call_instrumentation_filter_callback(profiler, choose_events);
}
