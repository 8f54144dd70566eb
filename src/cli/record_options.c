#include "cli/record_options.h"

#include "cli/output_check.h"
#include "format/event_set.h"
#include "format/handover.h"
#include "launch/agent_options.h"
#include "model/error.h"

#include <string.h>

#define FIELD(name) offsetof(RecordArguments, name)

enum {
    USUAL_PARTS_KEPT = 1000,
    SHORTEST_PART_NS = 10 * 1000 * 1000,
};

/* clang-format off */
#define SHARED_OPTIONS \
    {"output", 'o', OPTION_VALUE, FIELD(output), "FILE", \
     "the trace to write (default: " DEFAULT_TRACE_NAME ")"}, \
    FORCE_OPTION(FIELD(forces)), \
    {"events", 'e', OPTION_LIST, FIELD(events), "EVENTS", "what to record, with commas between"}, \
    {"include", 0, OPTION_LIST, FIELD(includes), "PATTERN", \
     "record calls only in this assembly, namespace, package, type or method"}, \
    {"exclude", 0, OPTION_LIST, FIELD(excludes), "PATTERN", "leave out calls in one of those"}, \
    {"rate", 0, OPTION_VALUE, FIELD(rate), "HZ", \
     "samples a second (default: 250, 1000 by the wall clock, 50 on .NET)"}, \
    {"wall-clock", 0, OPTION_FLAG, FIELD(wall_clock), NULL, \
     "sample waiting threads too; that can interrupt their system calls"}, \
    {"exact-stacks", 0, OPTION_FLAG, FIELD(exact_stacks), NULL, \
     "take the stack of every allocation, not of a sample"}, \
    {"max-frames", 0, OPTION_VALUE, FIELD(max_frames), "N", \
     "keep the innermost N frames of a stack (default: 1024)"}, \
    {"snapshots", 0, OPTION_VALUE, FIELD(snapshots), "WHEN", \
     "all, major, ondemand, exit, N (the first), Ngc or Nms (default: all)"}, \
    {"paused", 0, OPTION_FLAG, FIELD(paused), NULL, "record nothing until `jitwick ctl PID start`"}, \
    {"rotate", 0, OPTION_VALUE, FIELD(rotate), "TIME", \
     "write a series of traces, one for each such time, as FILE-DATE-NUMBER.jwk"}, \
    {"keep", 0, OPTION_VALUE, FIELD(keep), "N", \
     "remove all but the newest N of the series, or keep `all` (default: 1000)"}, \
    {"quiet", 'q', OPTION_FLAG, FIELD(quiet), NULL, "say nothing if all went well"}
/* clang-format on */

const Option record_options[] = {
    SHARED_OPTIONS,
    {"keep-precompiled", 0, OPTION_FLAG, FIELD(keep_precompiled), NULL,
     "on Mono, let precompiled code run, although its calls are not counted"},
    {"exact-times", 0, OPTION_FLAG, FIELD(exact_times), NULL,
     "read the clock at every call, even among millions a second"},
    {0},
};

const Option attach_options[] = {
    SHARED_OPTIONS,
    {"duration", 0, OPTION_VALUE, FIELD(duration), "TIME",
     "detach after this long (default: on Ctrl-C)"},
    {0},
};

void record_options_add_help(GString *help)
{
    static const char *const meanings[EVENT_KIND_COUNT] = {
        "each compile",
        "exact counts of calls",
        "every call, with its time",
        "CPU samples with their stacks",
        "allocations by type",
        "allocations by call stack",
        "collections and their pauses",
        "what each collection freed",
        "heap snapshots, to find leaks",
        "exceptions by type and throwing method"};
    g_string_append(help, "\nEvents:\n");
    for (guint bit = 0; bit < EVENT_KIND_COUNT; bit++)
        g_string_append_printf(help, "  %-12s  %s\n", event_names[bit], meanings[bit]);
    g_string_append_printf(help, "\nThe default is %s.\nJava lacks %s.\n.NET lacks %s.\n",
                           event_list(EVENTS_DEFAULT).text,
                           event_list(EVENTS_ON_MONO & ~EVENTS_ON_JVM).text,
                           event_list(EVENTS_ON_MONO & ~EVENTS_ON_DOTNET).text);
}

const char *record_options_output(const RecordArguments *arguments)
{
    return arguments->output ? arguments->output : DEFAULT_TRACE_NAME;
}

gboolean record_options_events(const RecordArguments *arguments, EventSet supported,
                               const char *runtime, EventSet *events, GError **error)
{
    char **lists = arguments->events;
    *events = lists ? 0 : EVENTS_DEFAULT;
    g_autofree char *joined = lists ? g_strjoinv(",", lists) : g_strdup("");
    g_auto(GStrv) names = g_strsplit(joined, ",", -1);
    for (char **name = names; *name; name++) {
        if (!*g_strstrip(*name))
            continue;
        int bit = choose_name("event", *name, event_names, EVENT_KIND_COUNT, sizeof(char *), error);
        if (bit < 0)
            return FALSE;
        if (!(supported & 1U << bit))
            return fail_usage(error, "%s cannot be recorded on %s; these can: %s", *name, runtime,
                              event_list(supported).text);
        *events |= 1U << bit;
    }
    return *events || fail_usage(error, "-e needs an event: %s", event_list(supported).text);
}

/* Commas separate patterns, except among a method's parameters or generic arguments. */
static gboolean add_patterns(GString *agent_options, const char *name, char **lists, GError **error)
{
    for (; lists && *lists; lists++) {
        g_auto(GStrv) patterns = g_strsplit(*lists, ",", strpbrk(*lists, "(<[") ? 1 : -1);
        for (char **pattern = patterns; pattern == patterns || *pattern; pattern++) {
            if (!*pattern || !*g_strstrip(*pattern))
                return fail_usage(error, "--%s needs a pattern", name);
            agent_options_add(agent_options, name, *pattern);
        }
    }
    return TRUE;
}

static gboolean add_number(GString *agent_options, const char *name, const char *flag,
                           const char *typed, guint most, GError **error)
{
    guint number;
    if (!typed)
        return TRUE;
    if (!parse_number(flag, typed, 1, &number, NULL) || number > most)
        return fail_usage(error, "%s takes a whole number from 1 to %u, not '%s'", flag, most,
                          typed);
    agent_options_add(agent_options, name, typed);
    return TRUE;
}

static gboolean add_snapshots(GString *agent_options, const char *when, GError **error)
{
    if (!when || g_str_equal(when, "all"))
        return TRUE;
    if (g_str_equal(when, "major"))
        agent_options_add(agent_options, "heapshot", NULL);
    else if (g_str_equal(when, "exit"))
        g_string_append(agent_options, ",heapshot=ondemand,heapshot-on-shutdown");
    else if (g_regex_match_simple("^(ondemand|[1-9]\\d{0,8}(gc|ms))$", when, 0, 0))
        agent_options_add(agent_options, "heapshot", when);
    else if (g_regex_match_simple("^[1-9]\\d{0,8}$", when, 0, 0))
        agent_options_add(agent_options, "gc-dumps", when);
    else
        return fail_usage(error,
                          "--snapshots takes all, major, ondemand, exit, a number, or one "
                          "such as 5gc or 2000ms; not '%s'",
                          when);
    return TRUE;
}

gboolean record_options_for_agent(const RecordArguments *arguments, gboolean is_java,
                                  GString *agent_options, GError **error)
{
    EventSet events;
    if (!record_options_events(arguments, is_java ? EVENTS_ON_JVM : EVENTS_ON_MONO,
                               is_java ? "the JVM" : "Mono", &events, error))
        return FALSE;
    if (is_java && arguments->keep_precompiled)
        return fail_usage(error, "--keep-precompiled is for Mono, and has no effect on the JVM");
    g_string_append(agent_options, event_list(events).text);
    const EventSet calls = EVENT_CALLS | EVENT_COUNTS;
    const struct {
        const char *flag;
        gboolean is_given;
        EventSet needs;
        const char *agent_option;
    } flags[] = {
        {"--include", arguments->includes != NULL, calls},
        {"--exclude", arguments->excludes != NULL, calls},
        {"--keep-precompiled", arguments->keep_precompiled, calls, "keep-precompiled"},
        {"--exact-times", arguments->exact_times, EVENT_CALLS, "exact-times"},
        {"--rate", arguments->rate != NULL, EVENT_SAMPLES},
        {"--wall-clock", arguments->wall_clock, EVENT_SAMPLES, "sample-real"},
        {"--exact-stacks", arguments->exact_stacks, EVENT_ALLOC_STACKS, "alloc-stacks=exact"},
        {"--max-frames", arguments->max_frames != NULL,
         EVENT_SAMPLES | EVENT_ALLOC_STACKS | EVENT_EXCEPTIONS},
        {"--snapshots", arguments->snapshots != NULL, EVENT_HEAP},
        {"--paused", arguments->paused, events, "paused"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (flags[i].is_given && !(flags[i].needs & events))
            return fail_usage(error, "%s has no effect on these events; it is for %s",
                              flags[i].flag, event_list(flags[i].needs).text);
        if (flags[i].is_given && flags[i].agent_option)
            agent_options_add(agent_options, flags[i].agent_option, NULL);
    }
    return add_number(agent_options, "samples", "--rate", arguments->rate, MOST_SAMPLE_RATE,
                      error) &&
           add_number(agent_options, "maxframes", "--max-frames", arguments->max_frames,
                      MOST_STACK_FRAMES, error) &&
           add_snapshots(agent_options, arguments->snapshots, error) &&
           add_patterns(agent_options, "include", arguments->includes, error) &&
           add_patterns(agent_options, "exclude", arguments->excludes, error);
}

gboolean record_options_rotation(const RecordArguments *arguments, Rotation *rotation,
                                 GError **error)
{
    const char *keep = arguments->keep;
    const char *output = record_options_output(arguments);
    *rotation = (Rotation){.keep = g_strcmp0(keep, "all") == 0 ? G_MAXUINT : USUAL_PARTS_KEPT};
    if (!arguments->rotate)
        return !keep || fail_usage(error, "--keep is for a series, and needs --rotate");
    if (!parse_time("--rotate", arguments->rotate, &rotation->period_ns, error))
        return FALSE;
    if (rotation->period_ns < SHORTEST_PART_NS)
        return fail_usage(error, "--rotate takes 10ms or more, not '%s'", arguments->rotate);
    if (g_file_test(output, G_FILE_TEST_IS_SYMLINK))
        return fail_usage(error, "--rotate renames %s, so it cannot be a symbolic link", output);
    return !keep || rotation->keep == G_MAXUINT ||
           parse_number("--keep", keep, 1, &rotation->keep, error);
}
