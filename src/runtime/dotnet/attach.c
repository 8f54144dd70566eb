#include "runtime/dotnet/attach.h"

#include "base/error.h"
#include "base/plain.h"
#include "format/handover/inbox.h"
#include "record/endings.h"
#include "record/recording.h"

#include <glib/gstdio.h>
#include <unistd.h>

enum {
    LONGEST_WAIT_MS = 20
};

typedef struct {
    const DotnetRequest *request;
    DotnetSession session;
    RecordedProcess process;
    const char *path; /* of the spool that the session is copied to */
    int fd;
} Attachment;

static void add_extra(const Attachment *attachment, EventSet events, EventPipeConfig config)
{
    g_autoptr(GError) cause = NULL;
    if (!attachment->session.has_ended &&
        !dotnet_add_extra_stream(&attachment->process, events, config, &cause))
        say("%s: %s", events ? "a heap snapshot is missing" : "some names may be missing",
            cause->message);
}

/* A second signal ends this process at once, and the runtime then stops the session by itself. */
static gboolean record_until_end(Attachment *attachment, GError **error)
{
    const DotnetRequest *request = attachment->request;
    endings_block();
    /* The session has missed the assemblies that are loaded already, and the names that end it
     * never come if either process is killed. */
    if (request->plan.settings != EVENT_GC)
        add_extra(attachment, 0, eventpipe_names_config());
    if (request->plan.snapshot_ms)
        add_extra(attachment, EVENT_HEAP, eventpipe_snapshot_config());
    if (!request->is_quiet)
        say("recording process %d; Ctrl-C ends that, and the program runs on", (int)request->pid);
    SnapshotTimer *timer =
        request->plan.snapshot_ms
            ? snapshot_timer_start(&attachment->process, request->plan.snapshot_ms)
            : NULL;
    gint64 end_us =
        request->duration_ns ? g_get_monotonic_time() + request->duration_ns / 1000 : G_MAXINT64;
    gboolean succeeded = TRUE;
    for (gint64 now_us, poll_us = 0; succeeded && !attachment->session.has_ended &&
                                     (now_us = g_get_monotonic_time()) < end_us &&
                                     !endings_wait(0);) {
        if (now_us >= poll_us)
            poll_us = now_us + (gint64)recording_poll(request->recorder) * 1000;
        succeeded = dotnet_session_copy(&attachment->session, attachment->fd, attachment->path,
                                        LONGEST_WAIT_MS, error);
    }
    endings_unblock();
    g_autoptr(GError) cause = NULL;
    if (timer && !snapshot_timer_stop(timer, &cause))
        say("heap snapshots are missing: %s", cause->message);
    if (succeeded && request->plan.snapshot_ms)
        add_extra(attachment, EVENT_HEAP, eventpipe_snapshot_config());
    return dotnet_session_finish(&attachment->session, succeeded ? attachment->fd : -1,
                                 attachment->path, succeeded ? error : NULL) &&
           succeeded;
}

gboolean dotnet_record_running(const DotnetRequest *request, GError **error)
{
    g_autofree char *process = g_strdup_printf("%d", (int)request->pid);
    guint32 settings = nettrace_settings_with_streams(request->plan.settings, process);
    g_autofree char *folder = g_strdup(recorder_folder(request->recorder));
    NettraceSpool name = {recorder_run(request->recorder), settings, (int)request->pid,
                          nettrace_spool_new_key()};
    g_autofree char *path = NULL;
    Attachment attachment = {request, .process = {request->pid, folder, name}};
    attachment.fd = dotnet_spool_create(&attachment.process, settings, &path, error);
    attachment.path = path;
    if (attachment.fd < 0)
        return FALSE;
    gboolean has_started = dotnet_session_start(&attachment.session, request->pid,
                                                eventpipe_late_config(settings), error);
    if (has_started)
        inbox_send(name.run, path, attachment.fd);
    gboolean succeeded = has_started && record_until_end(&attachment, error);
    if (!has_started)
        g_unlink(path);
    close(attachment.fd);
    return succeeded;
}
