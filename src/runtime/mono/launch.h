/* How Mono is made to load the agent. It goes through the environment, so it reaches a Mono behind
 * a wrapper script and in any child process. */
#pragma once

#include <glib.h>

#define MONO_AGENT "libmono-profiler-jitwick.so"

gboolean mono_check_agent(GError **error);
/* These take over `environment` and return the new one. */
char **mono_add_library_path(char **environment, const char *folder);
char **mono_add_agent(char **environment, const char *agent_options);
