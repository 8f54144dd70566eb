/* `ctl heap` for a process that the agent is not recording. The agent is attached for one snapshot,
 * which is added to heap-PID.jwk. EventPipe's snapshots are the last resort, since they can crash
 * the runtime. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Returns what to tell the user. */
char *dotnet_visit_for_snapshot(pid_t pid, GError **error);
