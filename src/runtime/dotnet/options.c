#include "runtime/dotnet/options.h"

#include "base/error.h"
#include "base/typed.h"
#include "format/nettrace/stream.h"

#include <stdlib.h>

enum {
    USUAL_SNAPSHOT_MS = 1000,
    HIGHEST_RATE = 1000,
};

static gboolean refuse_options(const RecordOptions *arguments, GError **error)
{
    const struct {
        gboolean is_given;
        const char *flag;
        const char *reason;
    } refused[] = {
        {arguments->paused, "--paused", "use `jitwick attach` when the time has come"},
        {arguments->rotate != NULL, "--rotate", "its trace cannot be cut into parts"},
        {arguments->max_frames != NULL, "--max-frames", "it always keeps 100 frames"},
        {arguments->tick_timer, "--tick-timer", "EventPipe times its own samples"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        if (refused[i].is_given)
            return fail_usage(error, "%s does not work on .NET: %s", refused[i].flag,
                              refused[i].reason);
    }
    return TRUE;
}

gboolean dotnet_plan_make(const RecordOptions *arguments, DotnetPlan *plan, GError **error)
{
    EventSet events;
    g_autoptr(GString) unused = g_string_new(NULL);
    if (!record_options_events(arguments, DOTNET_EVENTS, ".NET", &events, error) ||
        !record_options_for_agent(arguments, unused, error) || !refuse_options(arguments, error))
        return FALSE;
    guint rate = 0;
    if (arguments->rate && !parse_number("--rate", arguments->rate, 1, &rate, error))
        return FALSE;
    if (rate > HIGHEST_RATE)
        return fail_usage(error, "--rate takes at most %d on .NET", HIGHEST_RATE);
    const char *when = arguments->snapshots;
    if (when && !g_str_has_suffix(when, "ms") && !g_str_equal(when, "ondemand"))
        return fail_usage(error,
                          "on .NET, --snapshots takes ondemand or a time such as 2000ms, not '%s': "
                          "it walks its heap only in a collection that it is asked for",
                          when);
    guint interval_ms = rate ? (HIGHEST_RATE + rate / 2) / rate : 0;
    plan->settings = events | (events & EVENT_ALLOC_STACKS ? EVENT_ALLOC : 0) |
                     (arguments->wall_clock ? NETTRACE_WALL_CLOCK : 0) |
                     (events & EVENT_SAMPLES ? NETTRACE_HAS_CONTENTION : 0) |
                     interval_ms << NETTRACE_INTERVAL_SHIFT;
    plan->snapshot_ms = !(events & EVENT_HEAP) ? 0
                        : when                 ? (guint)strtoul(when, NULL, 10)
                                               : USUAL_SNAPSHOT_MS;
    return TRUE;
}
