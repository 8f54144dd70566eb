/* The events `counts` and `calls`. Methods are rewritten to call a probe, so a call is seen
 * whichever tier compiles the method, and wherever it is inlined. */
#include "agent/core/trace/names.h"
#include "agent/coreclr/calls/choice.h"
#include "agent/coreclr/calls/from_start.h"
#include "agent/coreclr/calls/rejit.h"
#include "agent/coreclr/calls/tail_frames.h"
#include "agent/coreclr/feature.h"
#include "agent/coreclr/names/naming.h"
#include "format/trace/call_steps.h"

static const char *obstacle(const AgentOptions *options)
{
    (void)options;
    return clr.is_attach ? rejit_obstacle() : NULL;
}

static void on_compile_start(void)
{
    probes_begin_aside(TRACE_FRAME_COMPILER);
}

static void on_compile_end(void)
{
    probes_end_aside(TRACE_FRAME_COMPILER);
}

/* The runtime lets no profiler change a DynamicMethod. */
static void list_dynamic_method(ClrFunction function)
{
    if (!choice_wants_dynamic_method(function))
        return;
    Field fields[] = {field_number(naming_function(function)), field_number(INEXACT_DYNAMIC)};
    names_add(RECORD_INEXACT, fields, FIELD_COUNT(fields));
}

static void on_module_unloaded(ClrModule module)
{
    targets_lock();
    targets_remove(module);
    targets_unlock();
}

static void begin(const AgentOptions *options)
{
    static const Listener for_times[] = {
        LISTEN(ON_COMPILE_START, on_compile_start),
        LISTEN(ON_COMPILE_END, on_compile_end),
        LISTEN(ON_RECOMPILE_START, on_compile_start),
        LISTEN(ON_RECOMPILE_END, on_compile_end),
        LISTEN(ON_DYNAMIC_COMPILE_START, on_compile_start),
        LISTEN(ON_DYNAMIC_COMPILE_END, on_compile_end),
        {0},
    };
    bool times_calls = options->events & EVENT_CALLS;
    choice_start(&options->filter);
    targets_start(times_calls);
    if (!probes_begin(times_calls))
        return;
    if (clr.is_attach)
        rejit_begin();
    else
        from_start_begin(times_calls);
    if (times_calls) {
        callbacks_add(for_times);
        callbacks_add(tail_frames_listeners);
    }
}

static void release(void)
{
    rejit_restore();
    targets_remove_all();
    tail_frames_release();
    probes_release();
}

const Feature calls_feature = {
    .events = EVENT_COUNTS | EVENT_CALLS,
    .needs_main_profiler = true,
    .flags = CLR_WATCH_MODULES | CLR_WATCH_COMPILES,
    .listeners = (const Listener[]){LISTEN(ON_DYNAMIC_COMPILE_END, list_dynamic_method),
                                    LISTEN(ON_MODULE_UNLOADED, on_module_unloaded),
                                    {0}},
    .obstacle = obstacle,
    .begin = begin,
    .catch_up = rejit_catch_up,
    .follow_pause = probes_follow_pause,
    .end = probes_end,
    .release = release,
};
