/* Finds the processes that `jitwick ctl` is meant for, and sends each its request. */
#pragma once

#include <glib.h>

/* The recorded processes that `pid` stands for: itself, or else those under it, as when it is
 * `jitwick record` or a wrapper script. It waits a moment for one that is starting. An array of
 * pid_t, or NULL with an error if there is none. */
GArray *steering_find(pid_t pid, GError **error);
/* Returns what to tell the user. */
char *steering_send(pid_t pid, const char *request, GError **error);
