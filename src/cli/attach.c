/* jitwick attach: records a JVM or .NET process that is already running, and leaves it as it was.
 */
#include "cli/dotnet_recording.h"
#include "cli/record_options.h"
#include "cli/recording.h"
#include "launch/control.h"
#include "launch/endings.h"
#include "launch/jvm.h"
#include "launch/jvm_attach.h"
#include "model/error.h"

#include "cli/output_check.h"

/* Returns whether the agent is still recording. A second signal ends this process at once, and the
 * agent then detaches by itself. */
static gboolean record_for(Recorder *recorder, pid_t pid, gint64 duration_ns, gboolean quiet)
{
    endings_block();
    if (!quiet)
        say("recording process %d; Ctrl-C ends that, and the program runs on", (int)pid);
    gint64 end_us = duration_ns ? g_get_monotonic_time() + duration_ns / 1000 : G_MAXINT64;
    for (gboolean goes_on = TRUE; goes_on;) {
        gint64 wait_us = (gint64)recording_poll(recorder) * 1000;
        wait_us = MIN(wait_us, end_us - g_get_monotonic_time());
        goes_on = wait_us > 0 && recorder_has_running_agent(recorder) && !endings_wait(wait_us);
    }
    endings_unblock();
    return recorder_has_running_agent(recorder);
}

static int run(const void *parsed, char **operands, GError **error)
{
    const RecordArguments *arguments = parsed;
    if (g_strv_length(operands) != 1)
        return fail_usage(error, "attach needs one process, as in `jitwick attach 1234 -e counts`");
    guint number;
    gint64 duration_ns = 0;
    Rotation rotation;
    g_autoptr(GString) agent_options = g_string_new(NULL);
    if (!parse_number("PID", operands[0], 1, &number, error) ||
        !parse_duration("--duration", arguments->duration, &duration_ns, error) ||
        !output_check(record_options_output(arguments), FILE_TRACE, arguments->forces, NULL, error))
        return 0;
    pid_t pid = (pid_t)number;
    if (dotnet_runs_in(pid))
        return dotnet_attach(arguments, pid, duration_ns, error);
    if (!record_options_for_agent(arguments, TRUE, agent_options, error) ||
        !record_options_rotation(arguments, &rotation, error))
        return 0;
    if (!jvm_check_agent(error) || !jvm_attach_check(pid, error))
        return 0;
    g_autoptr(Recorder) recorder =
        recording_start(record_options_output(arguments), rotation, error);
    if (!recorder)
        return 0;
    recorder_add_agent_options(recorder, agent_options);
    RecorderResult result;
    if (!jvm_attach(pid, agent_options->str, error)) {
        recorder_finish(recorder, &(ChildEnd){0}, &result, NULL);
        return 0;
    }
    g_autoptr(GError) cause = NULL;
    if (record_for(recorder, pid, duration_ns, arguments->quiet))
        g_free(control_send(pid, "detach", &cause));
    if (cause && recorder_has_running_agent(recorder))
        say("%s; its agent will detach by itself within a second", cause->message);
    return recording_finish(recorder, &(ChildEnd){0}, arguments->quiet, &result) ? 0 : ERROR_FAILED;
}

const Command attach_command = {
    .name = "attach",
    .operands = "PID",
    .help = "record a JVM or .NET process that is already running",
    .options = attach_options,
    .arguments_size = sizeof(RecordArguments),
    .add_help = record_options_add_help,
    .run = run,
};
