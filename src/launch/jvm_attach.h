/* Loads the agent into a running JVM through HotSpot's attach socket, as jcmd does. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Fails unless it is a JVM of this user's. It waits a moment for one that is starting. */
gboolean jvm_attach_check(pid_t pid, GError **error);
/* Returns when the agent has started. */
gboolean jvm_attach(pid_t pid, const char *agent_options, GError **error);
