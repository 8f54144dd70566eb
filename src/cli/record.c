/* jitwick record: runs a command with the agent loaded, and gathers one trace. */
#include "cli/dotnet_recording.h"
#include "cli/record_options.h"
#include "cli/recording.h"
#include "launch/dotnet.h"
#include "launch/jdk.h"
#include "launch/jvm.h"
#include "launch/mono.h"
#include "model/error.h"
#include "model/phrase.h"

#include "cli/output_check.h"

/* Trouble with the trace never ends the program. `recorder` may be NULL. */
static ChildEnd record_until_end(const Child *child, Recorder *recorder)
{
    ChildEnd end;
    for (guint wait_ms = recorder ? 5 : G_MAXUINT; !child_wait(child, wait_ms, &end);)
        wait_ms = recorder ? recording_poll(recorder) : wait_ms;
    return end;
}

static char *explain_no_agent(char **command, const char *program, Notices *notices)
{
    const char *const *hints = notices_of_kind(notices, NOTICE_MAYBE_MISSED);
    if (*hints)
        return g_strjoinv("; ", (char **)hints);
    if (jdk_is_launcher(program))
        return g_strdup("the launcher ended before it made a JVM, or is not built for glibc");
    if (dotnet_is_launcher(program))
        return g_strdup(".NET ended before it ran a program, could not load the agent, or has "
                        "diagnostics turned off in its runtimeconfig.json");
    return mono_explain_no_agent(command, program);
}

static void conclude(Recorder *recorder, const ChildEnd *end, char **command, const char *program,
                     const GError *dotnet_refusal, Notices *notices, gboolean quiet)
{
    RecorderResult result;
    if (!recording_finish(recorder, end, quiet, &result))
        return;
    if (result.unrecorded_dotnet && dotnet_refusal)
        say("%s of .NET ran unrecorded: %s",
            phrase_counted(result.unrecorded_dotnet, "process").text, dotnet_refusal->message);
    const char *const *unrecorded = notices_of_kind(notices, NOTICE_UNRECORDED);
    gboolean is_explained = result.unrecorded_dotnet || *unrecorded;
    for (; *unrecorded; unrecorded++)
        say("%s", *unrecorded);
    if (result.processes > 0)
        return;
    g_autofree char *reason = explain_no_agent(command, program, notices);
    if (result.ran_no_program)
        say("nothing was recorded, because the runtime found no program to run");
    else if (!is_explained)
        say("nothing was recorded, because no agent loaded: %s", reason);
    if (result.keeps_previous)
        say("%s is the same as before", recorder_path(recorder));
}

static gboolean is_program_in(const char *path, char **command)
{
    return g_regex_match_simple("\\.(exe|dll|jar|java)$", path, G_REGEX_RAW, 0) &&
           g_strv_contains((const char **)command, path);
}

static int record(const RecordArguments *arguments, char **command, ChildEnd *end, GError **error)
{
    g_autoptr(GString) agent_options = g_string_new(NULL);
    g_autoptr(GError) not_found = NULL;
    g_autofree char *program = command[0] ? child_find_program(command[0], &not_found) : NULL;
    gboolean is_java = program && jdk_is_launcher(program);
    g_autofree char *name = program ? g_path_get_basename(program) : NULL;
    gboolean is_mono = name && g_str_has_prefix(name, "mono");
    gboolean is_dotnet = program && !is_java && !is_mono && dotnet_is_launcher(program);
    /* Any other command may start .NET too. If that cannot do what is asked, it is traced with no
     * events, which tells whether it ran. */
    DotnetPlan plan = {0};
    g_autoptr(GError) dotnet_refusal = NULL;
    if (!dotnet_plan_make(arguments, &plan, is_dotnet ? error : &dotnet_refusal) && is_dotnet)
        return 0;
    Rotation rotation;
    if (!record_options_for_agent(arguments, is_java, agent_options, error) ||
        !record_options_rotation(arguments, &rotation, error))
        return 0;
    if (!command[0])
        return fail_usage(error, "record needs a command, as in `jitwick record -- mono app.exe`");
    const char *output = record_options_output(arguments);
    if (is_program_in(output, command))
        return fail_usage(error, "-o %s would replace the program", output);
    if (!output_check(output, FILE_TRACE, arguments->forces, NULL, error))
        return 0;
    /* Before the old trace is replaced, so that a typing mistake costs nothing. */
    if (!program) {
        g_propagate_error(error, g_steal_pointer(&not_found));
        return 0;
    }
    gboolean has_jvm_agent = !is_mono && jvm_check_agent(is_java ? error : NULL);
    gboolean has_mono_agent =
        mono_check_agent(is_java || is_dotnet || has_jvm_agent ? NULL : error);
    if (is_java ? !has_jvm_agent : !is_dotnet && !has_jvm_agent && !has_mono_agent)
        return 0;

    g_autoptr(GError) cause = NULL;
    g_autoptr(Recorder) recorder = recording_start(output, rotation, &cause);
    g_auto(GStrv) environment = g_get_environ();
    g_auto(GStrv) words = g_strdupv(command);
    g_autoptr(Notices) notices = notices_new();
    if (recorder) {
        recorder_add_agent_options(recorder, agent_options);
        if (has_mono_agent)
            environment = mono_add_agent(environment, agent_options->str);
        if (has_jvm_agent)
            jvm_add_agent(&words, &environment, program, agent_options->str, notices);
        environment = dotnet_plan_apply(&plan, recorder, !is_java && !is_mono, environment);
    } else {
        say("cannot write %s; the program runs without being recorded", cause->message);
    }
    Child child;
    if (!child_start(&child, words, environment, NULL, error)) {
        if (recorder)
            recorder_finish(recorder, &(ChildEnd){0}, &(RecorderResult){0}, NULL);
        return 0;
    }
    *end = record_until_end(&child, recorder);
    if (recorder)
        conclude(recorder, end, command, program, dotnet_refusal, notices, arguments->quiet);
    return end->status;
}

static int run(const void *arguments, char **command, GError **error)
{
    ChildEnd end = {0};
    int status = record(arguments, command, &end, error);
    child_end_alike(&end);
    return status;
}

const Command record_command = {
    .name = "record",
    .operands = "-- COMMAND...",
    .help = "run a command and record every Mono, Java or .NET process in it",
    .options = record_options,
    .arguments_size = sizeof(RecordArguments),
    .runs_a_program = TRUE,
    .add_help = record_options_add_help,
    .run = run,
};
