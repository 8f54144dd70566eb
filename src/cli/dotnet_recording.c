#include "cli/dotnet_recording.h"

#include "cli/recording.h"
#include "launch/endings.h"
#include "model/error.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    USUAL_SNAPSHOT_MS = 1000,
    HIGHEST_RATE = 1000,
    LONGEST_WAIT_MS = 20,
};

static gboolean refuse_options(const RecordArguments *arguments, GError **error)
{
    const struct {
        gboolean is_given;
        const char *flag;
        const char *reason;
    } refused[] = {
        {arguments->paused, "--paused", "use `jitwick attach` when the time has come"},
        {arguments->rotate != NULL, "--rotate", "it names its methods only when a trace ends"},
        {arguments->exact_stacks, "--exact-stacks", "it only samples allocations"},
        {arguments->max_frames != NULL, "--max-frames", "it always keeps 100 frames"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        if (refused[i].is_given)
            return fail_usage(error, "%s does not work on .NET: %s", refused[i].flag,
                              refused[i].reason);
    }
    return TRUE;
}

gboolean dotnet_plan_make(const RecordArguments *arguments, DotnetPlan *plan, GError **error)
{
    EventSet events;
    g_autoptr(GString) unused = g_string_new(NULL);
    if (!record_options_events(arguments, EVENTS_ON_DOTNET, ".NET", &events, error) ||
        !record_options_for_agent(arguments, FALSE, unused, error) ||
        !refuse_options(arguments, error))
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
                     interval_ms << NETTRACE_INTERVAL_SHIFT;
    plan->snapshot_ms = !(events & EVENT_HEAP) ? 0
                        : when                 ? (guint)strtoul(when, NULL, 10)
                                               : USUAL_SNAPSHOT_MS;
    return TRUE;
}

SnapshotTimer *dotnet_plan_start_snapshots(const DotnetPlan *plan, const Recorder *recorder)
{
    return plan->snapshot_ms ? snapshot_timer_start(recorder_folder(recorder),
                                                    recorder_run(recorder), plan->snapshot_ms)
                             : NULL;
}

void dotnet_plan_stop_snapshots(SnapshotTimer *timer)
{
    g_autoptr(GError) cause = NULL;
    if (timer && !snapshot_timer_stop(timer, &cause))
        say("heap snapshots are missing: %s", cause->message);
}

typedef struct {
    DotnetPlan plan;
    Recorder *recorder;
    DotnetSession session;
    const char *path; /* of the spool that the session is copied to */
    int fd;
} Attachment;

static void add_extra(const Attachment *attachment, EventSet events, EventPipeConfig config)
{
    g_autoptr(GError) cause = NULL;
    if (!attachment->session.has_ended &&
        !dotnet_add_extra_stream(attachment->session.pid, attachment->path, events, config, &cause))
        say("%s: %s", events ? "a heap snapshot is missing" : "some names may be missing",
            cause->message);
}

/* A second signal ends this process at once, and the runtime then stops the session by itself. */
static gboolean record_for(Attachment *attachment, gint64 duration_ns, gboolean quiet,
                           GError **error)
{
    endings_block();
    /* The session has missed the assemblies that are loaded already, and the names that end it
     * never come if either process is killed. */
    if (attachment->plan.settings != EVENT_GC)
        add_extra(attachment, 0, dotnet_names_config());
    if (attachment->plan.snapshot_ms)
        add_extra(attachment, EVENT_HEAP, dotnet_snapshot_config());
    if (!quiet)
        say("recording process %d; Ctrl-C ends that, and the program runs on",
            (int)attachment->session.pid);
    SnapshotTimer *timer = dotnet_plan_start_snapshots(&attachment->plan, attachment->recorder);
    gint64 end_us = duration_ns ? g_get_monotonic_time() + duration_ns / 1000 : G_MAXINT64;
    gboolean succeeded = TRUE;
    for (gint64 now_us, poll_us = 0; succeeded && !attachment->session.has_ended &&
                                     (now_us = g_get_monotonic_time()) < end_us &&
                                     !endings_wait(0);) {
        if (now_us >= poll_us)
            poll_us = now_us + (gint64)recording_poll(attachment->recorder) * 1000;
        succeeded = dotnet_session_copy(&attachment->session, attachment->fd, attachment->path,
                                        LONGEST_WAIT_MS, error);
    }
    endings_unblock();
    dotnet_plan_stop_snapshots(timer);
    if (succeeded && attachment->plan.snapshot_ms)
        add_extra(attachment, EVENT_HEAP, dotnet_snapshot_config());
    return dotnet_session_finish(&attachment->session, succeeded ? attachment->fd : -1,
                                 attachment->path, succeeded ? error : NULL) &&
           succeeded;
}

int dotnet_attach(const RecordArguments *arguments, pid_t pid, gint64 duration_ns, GError **error)
{
    Attachment attachment;
    if (!dotnet_plan_make(arguments, &attachment.plan, error))
        return 0;
    if (arguments->rate)
        return fail_usage(error, "--rate cannot be set in a .NET process that is already running");
    g_autoptr(Recorder) recorder = attachment.recorder =
        recording_start(record_options_output(arguments), (Rotation){0}, error);
    if (!recorder)
        return 0;
    g_autofree char *process = g_strdup_printf("%d", (int)pid);
    g_autofree char *path = dotnet_spool_path(recorder_folder(recorder), recorder_run(recorder),
                                              attachment.plan.settings, process);
    attachment.path = path;
    attachment.fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    gboolean has_started = (attachment.fd >= 0 || fail_errno(error, path)) &&
                           dotnet_session_start(&attachment.session, pid,
                                                dotnet_config(attachment.plan.settings), error);
    if (has_started)
        record_for(&attachment, duration_ns, arguments->quiet, error);
    else
        g_unlink(path);
    if (attachment.fd >= 0)
        close(attachment.fd);
    RecorderResult result;
    return recording_finish(recorder, &(ChildEnd){0}, arguments->quiet, &result) ? 0 : ERROR_FAILED;
}
