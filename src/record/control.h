/* Talks to the agent in a running process. See format/handover/control.h. */
#pragma once

#include <glib.h>

/* If not, errno says why: EACCES if only another user could tell. */
gboolean control_has_endpoint(pid_t pid);
/* Returns the agent's answer. */
char *control_send(pid_t pid, const char *request, GError **error);
