/* The least that any profiler of calls can cost: Mono raises the events, and nothing is done.
 * --profile=floor takes enters and leaves, and --profile=floor:counts enters alone. */
#include <mono/metadata/profiler.h>
#include <string.h>

__attribute__((visibility("default"))) void mono_profiler_init_floor(const char *description);

static MonoProfilerCallInstrumentationFlags wanted = MONO_PROFILER_CALL_INSTRUMENTATION_ENTER;

static void on_event(MonoProfiler *profiler, MonoMethod *method, MonoProfilerCallContext *context)
{
    (void)profiler;
    (void)method;
    (void)context;
}

/* Like jitwick, it leaves the runtime's stubs alone. They have no metadata token. */
static MonoProfilerCallInstrumentationFlags choose_events(MonoProfiler *profiler,
                                                          MonoMethod *method)
{
    (void)profiler;
    return mono_method_get_token(method) ? wanted : MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
}

void mono_profiler_init_floor(const char *description)
{
    if (!strstr(description, "counts"))
        wanted |= MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE;
    MonoProfilerHandle profiler = mono_profiler_create(NULL);
    mono_profiler_set_method_enter_callback(profiler, on_event);
    mono_profiler_set_method_leave_callback(profiler, on_event);
    mono_profiler_set_call_instrumentation_filter_callback(profiler, choose_events);
}
