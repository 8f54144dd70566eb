/* Starts and stops EventPipe in a running process, through its diagnostic socket. The runtime
 * ends a session by itself if this process dies. */
#pragma once

#include "format/nettrace/eventpipe.h"

#include <glib.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    EventPipeSession link;
    gboolean has_ended; /* the runtime has closed the stream */
} DotnetSession;

gboolean dotnet_has_socket(pid_t pid);
/* It tells the process from an earlier one with its id. */
guint64 dotnet_start_time(pid_t pid);
/* Whether it has loaded the runtime, with a socket or without. */
gboolean dotnet_runs_in(pid_t pid);

/* To its diagnostic socket, for one request. -1 on failure. */
int dotnet_connect(pid_t pid, GError **error);

gboolean dotnet_session_start(DotnetSession *session, pid_t pid, EventPipeConfig config,
                              GError **error);
/* See eventpipe_can_choose_rundown. */
gboolean dotnet_can_choose_rundown(pid_t pid);
/* Appends what has come, after waiting up to `wait_ms` for it. `path` is for messages. */
gboolean dotnet_session_copy(DotnetSession *session, int to, const char *path, guint wait_ms,
                             GError **error);
/* Stops it, appends the rest, and closes it. With `to` negative, the rest is dropped. */
gboolean dotnet_session_finish(DotnetSession *session, int to, const char *path, GError **error);
/* Runs a whole session of that length. Fails unless its stream came whole. */
gboolean dotnet_session_run(pid_t pid, EventPipeConfig config, guint duration_ms, int to,
                            const char *path, GError **error);
