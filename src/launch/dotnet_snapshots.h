/* Heap snapshots of .NET processes. The runtime takes one only when a session starts that asks for
 * it, so each is a stream of its own, beside the spool of its process. */
#pragma once

#include "launch/dotnet_session.h"

/* Runs a session for a moment, and adds its stream to the run of `spool`, if it came whole. */
gboolean dotnet_add_extra_stream(pid_t pid, const char *spool, EventSet events,
                                 EventPipeConfig config, GError **error);

/* Whether it writes a spool, or `attach` writes one for it. */
gboolean dotnet_is_recorded(pid_t pid);
/* Into its recording, or else onto heap-PID.nettrace. Returns what to tell the user. */
char *dotnet_take_snapshot(pid_t pid, GError **error);

typedef struct SnapshotTimer SnapshotTimer;

/* A thread that takes one of each running process of the run, with `interval_ms` between rounds. */
SnapshotTimer *snapshot_timer_start(const char *folder, guint64 run, guint interval_ms);
/* Frees it. Fails if a process that lived on gave no snapshot. */
gboolean snapshot_timer_stop(SnapshotTimer *timer, GError **error);
