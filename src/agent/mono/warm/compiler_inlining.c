#include "agent/mono/warm/compiler_inlining.h"

#include <mono/metadata/class.h>
#include <stdlib.h>

/* More than one, since a call can be dropped as dead code, or its method left out of the image. */
enum {
    CALLERS_THAT_KEEP_CALLS = 3
};

typedef struct Callee {
    struct Callee *next;
    const MonoImage *image;
    const MonoMethod *last_caller;
    unsigned callers;
} Callee;

static MonoMethod *being_compiled;
static Callee *callees;

static void on_jit_begin(MonoProfiler *profiler, MonoMethod *method)
{
    (void)profiler;
    being_compiled = method;
}

/* Mono inlines no method that a profiler wants events of. This kind of event needs no code. */
static MonoProfilerCallInstrumentationFlags keep_call(MonoProfiler *profiler, MonoMethod *method)
{
    (void)profiler;
    const MonoImage *image = mono_class_get_image(mono_method_get_class(method));
    if (!being_compiled || image == mono_get_corlib() ||
        image == mono_class_get_image(mono_method_get_class(being_compiled)))
        return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
    Callee *callee = callees;
    while (callee && callee->image != image)
        callee = callee->next;
    if (!callee && (callee = malloc(sizeof *callee))) {
        *callee = (Callee){callees, image};
        callees = callee;
    }
    if (callee && callee->last_caller != being_compiled) {
        callee->last_caller = being_compiled;
        callee->callers++;
    }
    return callee && callee->callers > CALLERS_THAT_KEEP_CALLS
               ? MONO_PROFILER_CALL_INSTRUMENTATION_NONE
               : MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE;
}

void compiler_inlining_start(MonoProfilerHandle profiler)
{
    mono_profiler_set_jit_begin_callback(profiler, on_jit_begin);
    mono_profiler_set_call_instrumentation_filter_callback(profiler, keep_call);
}
