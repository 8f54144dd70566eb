/* The least that any profiler can cost: Mono raises the events, and nothing is done.
 * --profile=floor takes enters and leaves, and --profile=floor:counts enters alone.
 * --profile=floor:heap walks the heap after each collection, and floor:jit takes compiles. */
#include <mono/metadata/mono-gc.h>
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

static int on_object(MonoObject *object, MonoClass *type, uintptr_t size, uintptr_t count,
                     MonoObject **targets, uintptr_t *offsets, void *data)
{
    (void)object, (void)type, (void)size, (void)count, (void)targets, (void)offsets, (void)data;
    return 0;
}

static void on_gc_event(MonoProfiler *profiler, MonoProfilerGCEvent event, uint32_t generation,
                        mono_bool is_serial)
{
    (void)profiler, (void)generation, (void)is_serial;
    if (event == MONO_GC_EVENT_PRE_START_WORLD)
        mono_gc_walk_heap(0, on_object, NULL);
}

static void on_jit_done(MonoProfiler *profiler, MonoMethod *method, MonoJitInfo *code)
{
    (void)profiler, (void)method, (void)code;
}

void mono_profiler_init_floor(const char *description)
{
    MonoProfilerHandle profiler = mono_profiler_create(NULL);
    if (strstr(description, "heap")) {
        mono_profiler_set_gc_event_callback(profiler, on_gc_event);
        return;
    }
    if (strstr(description, "jit")) {
        mono_profiler_set_jit_done_callback(profiler, on_jit_done);
        return;
    }
    if (!strstr(description, "counts"))
        wanted |= MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE;
    mono_profiler_set_method_enter_callback(profiler, on_event);
    mono_profiler_set_method_leave_callback(profiler, on_event);
    mono_profiler_set_call_instrumentation_filter_callback(profiler, choose_events);
}
