/* jitwick record: runs a command with the agent loaded, and gathers one trace. */
#include "cli/record_options.h"
#include "format/handover.h"
#include "launch/mono.h"
#include "launch/recorder.h"
#include "model/error.h"
#include "model/phrase.h"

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
        if (result.keeps_previous)
            say("%s is the same as before", path);
    } else if (result.still_running) {
        say("%s outlived the command and went on recording in %s.d; `jitwick report %s` reads that "
            "too",
            phrase_counted(result.still_running, "process").text, path, is_plain ? path : quoted);
    } else if (!quiet) {
        say("recorded %s in %s; see `jitwick report %s`",
            phrase_counted(result.processes, "process").text,
            phrase_bytes((gint64)result.trace_size).text, is_plain ? path : quoted);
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

static gboolean is_assembly_in(const char *path, char **command)
{
    return (g_str_has_suffix(path, ".exe") || g_str_has_suffix(path, ".dll")) &&
           g_strv_contains((const char **)command, path);
}

static int run(const void *parsed, char **command, GError **error)
{
    const RecordArguments *arguments = parsed;
    g_autoptr(GString) agent_options = g_string_new(NULL);
    if (!record_options_for_agent(arguments, agent_options, error) || !mono_check_agent(error))
        return 0;
    if (!command[0])
        return fail_usage(error, "record needs a command, as in `jitwick record -- mono app.exe`");
    const char *output = arguments->output ? arguments->output : DEFAULT_TRACE_NAME;
    if (is_assembly_in(output, command))
        return fail_usage(error, "-o %s would replace the program", output);
    /* Before the old trace is replaced, so that a typing mistake costs nothing. */
    g_autofree char *program = child_find_program(command[0], error);
    if (!program)
        return 0;

    g_autoptr(Recorder) recorder = start_recorder(output);
    g_auto(GStrv) environment = g_get_environ();
    if (recorder) {
        recorder_add_agent_options(recorder, agent_options);
        environment = mono_add_agent(environment, agent_options->str);
    }
    Child child;
    if (!child_start(&child, command, environment, NULL, error)) {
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
    .options = record_options,
    .arguments_size = sizeof(RecordArguments),
    .runs_a_program = TRUE,
    .add_help = record_options_add_help,
    .run = run,
};
