/* jitwick record: runs a command with the agent loaded, and gathers one trace. */
#include "cli/command.h"
#include "format/event_set.h"
#include "format/handover.h"
#include "launch/agent_options.h"
#include "launch/mono.h"
#include "launch/recorder.h"
#include "model/error.h"
#include "model/phrase.h"

typedef struct {
    char *output;
    char **events;
    char **includes;
    char **excludes;
    gboolean keep_precompiled;
    gboolean exact_times;
    gboolean quiet;
} Arguments;

static const Option options[] = {
    {"output", 'o', OPTION_VALUE, offsetof(Arguments, output), "FILE",
     "the trace to write (default: " DEFAULT_TRACE_NAME ")"},
    {"events", 'e', OPTION_LIST, offsetof(Arguments, events), "EVENTS",
     "what to record, with commas between"},
    {"include", 0, OPTION_LIST, offsetof(Arguments, includes), "PATTERN",
     "record calls only in this assembly, namespace, type or method"},
    {"exclude", 0, OPTION_LIST, offsetof(Arguments, excludes), "PATTERN",
     "leave out calls in this assembly, namespace, type or method"},
    {"keep-precompiled", 0, OPTION_FLAG, offsetof(Arguments, keep_precompiled), NULL,
     "let precompiled code run, although its calls are not counted"},
    {"exact-times", 0, OPTION_FLAG, offsetof(Arguments, exact_times), NULL,
     "read the clock at every call, even among millions a second"},
    {"quiet", 'q', OPTION_FLAG, offsetof(Arguments, quiet), NULL, "say nothing if all went well"},
    {0},
};

static void add_help(GString *help)
{
    g_string_append_printf(help, "\nEvents: %s (default: %s)\n", event_list(EVENTS_ON_MONO).text,
                           event_list(EVENTS_DEFAULT & EVENTS_ON_MONO).text);
}

static gboolean parse_events(char **lists, EventSet *events, GError **error)
{
    *events = lists ? 0 : EVENTS_DEFAULT & EVENTS_ON_MONO;
    g_autofree char *joined = lists ? g_strjoinv(",", lists) : g_strdup("");
    g_auto(GStrv) names = g_strsplit(joined, ",", -1);
    for (char **name = names; *name; name++) {
        if (!*g_strstrip(*name))
            continue;
        int bit = choose_name("event", *name, event_names, EVENT_KIND_COUNT, sizeof(char *), error);
        if (bit < 0)
            return FALSE;
        if (!(EVENTS_ON_MONO & 1U << bit))
            return fail_usage(error, "%s cannot be recorded on Mono; these can: %s", *name,
                              event_list(EVENTS_ON_MONO).text);
        *events |= 1U << bit;
    }
    return *events || fail_usage(error, "-e needs an event: %s", event_list(EVENTS_ON_MONO).text);
}

static gboolean add_patterns(GString *agent_options, const char *name, char **patterns,
                             GError **error)
{
    for (; patterns && *patterns; patterns++) {
        if (!**patterns)
            return fail_usage(error, "--%s needs a pattern", name);
        agent_options_add(agent_options, name, *patterns);
    }
    return TRUE;
}

static gboolean describe_recording(const Arguments *arguments, GString *agent_options,
                                   GError **error)
{
    EventSet events;
    if (!parse_events(arguments->events, &events, error))
        return FALSE;
    if ((arguments->includes || arguments->excludes || arguments->keep_precompiled) &&
        !(events & (EVENT_CALLS | EVENT_COUNTS)))
        return fail_usage(error, "--include, --exclude and --keep-precompiled choose which calls "
                                 "are recorded; add `-e calls` or `-e counts`");
    if (arguments->exact_times && !(events & EVENT_CALLS))
        return fail_usage(error, "--exact-times is for timed calls; add `-e calls`");
    g_string_append(agent_options, event_list(events).text);
    if (arguments->keep_precompiled)
        agent_options_add(agent_options, "keep-precompiled", NULL);
    if (arguments->exact_times)
        agent_options_add(agent_options, "exact-times", NULL);
    return add_patterns(agent_options, "include", arguments->includes, error) &&
           add_patterns(agent_options, "exclude", arguments->excludes, error);
}

static void say_spools_are_kept(const Recorder *recorder, const GError *cause)
{
    say("cannot write %s; the rest of the data stays in %s.d, which `jitwick report` reads too",
        cause->message, recorder_path(recorder));
}

/* Trouble with the trace is said and never ends the program. `recorder` may be NULL. */
static ChildEnd record_until_end(const Child *child, Recorder *recorder)
{
    ChildEnd end;
    for (guint wait_ms = recorder ? 5 : G_MAXUINT; !child_wait(child, wait_ms, &end);) {
        g_autoptr(GError) cause = NULL;
        if (recorder && !recorder_poll(recorder, &wait_ms, &cause))
            say_spools_are_kept(recorder, cause);
    }
    return end;
}

static void conclude(Recorder *recorder, const ChildEnd *end, char **command, const char *program,
                     gboolean quiet)
{
    g_autoptr(GError) cause = NULL;
    RecorderResult result;
    const char *path = recorder_path(recorder);
    g_autofree char *quoted = g_shell_quote(path);
    gboolean is_plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./")];
    if (!recorder_finish(recorder, end, &result, &cause)) {
        say_spools_are_kept(recorder, cause);
    } else if (result.processes == 0) {
        g_autofree char *reason = mono_explain_no_agent(command, program);
        say("nothing was recorded, because no agent loaded: %s", reason);
    } else if (result.still_running) {
        say("%s outlived the command and went on recording in %s.d; `jitwick report %s` reads that "
            "too",
            phrase_counted(result.still_running, "process").text, path, is_plain ? path : quoted);
    } else if (!quiet) {
        say("recorded %s in %s; see `jitwick report %s`",
            phrase_counted(result.processes, "process").text, phrase_bytes(result.trace_size).text,
            is_plain ? path : quoted);
    }
}

static Recorder *start_recorder(const char *path)
{
    g_autoptr(GError) cause = NULL;
    Recorder *recorder = recorder_new(path, &cause);
    if (!recorder)
        say("cannot write %s; the program runs without being recorded", cause->message);
    else if (!g_str_equal(path, recorder_path(recorder)))
        say("%s is being written by another process; recording to %s", path,
            recorder_path(recorder));
    return recorder;
}

static int run(const void *parsed, char **command, GError **error)
{
    const Arguments *arguments = parsed;
    g_autoptr(GString) agent_options = g_string_new(NULL);
    if (!describe_recording(arguments, agent_options, error) || !mono_check_agent(error))
        return 0;
    if (!command[0])
        return fail_usage(error, "record needs a command, as in `jitwick record -- mono app.exe`");
    /* Before the old trace is replaced, so that a typing mistake costs nothing. */
    g_autofree char *program = child_find_program(command[0], error);
    if (!program)
        return 0;

    g_autoptr(Recorder) recorder =
        start_recorder(arguments->output ? arguments->output : DEFAULT_TRACE_NAME);
    g_auto(GStrv) environment = g_get_environ();
    if (recorder) {
        recorder_add_agent_options(recorder, agent_options);
        environment = mono_add_agent(environment, agent_options->str);
    }
    Child child;
    if (!child_start(&child, command, environment, error)) {
        if (recorder)
            recorder_finish(recorder, &(ChildEnd){0}, &(RecorderResult){0}, NULL);
        return 0;
    }
    ChildEnd end = record_until_end(&child, recorder);
    if (recorder)
        conclude(recorder, &end, command, program, arguments->quiet);
    return end.status;
}

const Command record_command = {
    .name = "record",
    .operands = "-- COMMAND...",
    .help = "run a command and record every Mono process in it",
    .options = options,
    .arguments_size = sizeof(Arguments),
    .runs_a_program = TRUE,
    .add_help = add_help,
    .run = run,
};
