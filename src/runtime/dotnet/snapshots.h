/* Heap snapshots of .NET processes. The runtime takes one only when a session starts that asks for
 * it, so each is a stream of its own, beside the spool of its process. */
#pragma once

#include "runtime/dotnet/session.h"
#include "runtime/dotnet/spool.h"

/* Each runs a session for a moment, and adds its stream to the recording, if it came whole. */
gboolean dotnet_add_snapshot(const RecordedProcess *process, GError **error);
gboolean dotnet_add_names(const RecordedProcess *process, GError **error);

/* Into its recording, or else onto heap-PID.nettrace. Returns what to tell the user. */
char *dotnet_take_snapshot(pid_t pid, GError **error);

/* Opens and locks a private file that gathers snapshots, unless it is another user's or does not
 * start with `magic`. Returns -1 on failure. */
int snapshot_file_open(const char *path, const char *magic, const char *kind, GError **error);
/* What to tell the user once one is added. */
char *snapshot_file_tell(const char *path);

typedef struct SnapshotTimer SnapshotTimer;

/* A thread that takes one after each `interval_ms`. It inherits the signals that are blocked. */
SnapshotTimer *snapshot_timer_start(const RecordedProcess *process, guint interval_ms);
/* Frees it. Fails if the process lived on and gave no snapshot. */
gboolean snapshot_timer_stop(SnapshotTimer *timer, GError **error);
