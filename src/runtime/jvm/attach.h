/* Loads the agent into a running JVM through HotSpot's attach socket, as jcmd does. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Fails unless this JVM is this user's, and allows it. */
gboolean jvm_attach_check(pid_t pid, GError **error);
/* Returns when the agent has started. */
gboolean jvm_attach(pid_t pid, const char *agent_options, GError **error);
