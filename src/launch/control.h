/* Talks to the agents in running processes, and for a heap snapshot to .NET itself. */
#pragma once

#include <glib.h>

/* The recorded processes that `pid` stands for: itself, or else those under it, as when it is
 * `jitwick record` or a wrapper script. It waits a moment for one that is starting. An array of
 * pid_t, or NULL with an error if there is none. */
GArray *control_find(pid_t pid, GError **error);
/* Returns the agent's answer. */
char *control_send(pid_t pid, const char *request, GError **error);
