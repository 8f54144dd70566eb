/* How Mono is made to load the agent. It goes through the environment, so it reaches a Mono behind
 * a wrapper script and in any child process. */
#pragma once

#include <glib.h>

gboolean mono_check_agent(GError **error);
/* These take over `environment` and return the new one. */
char **mono_add_library_path(char **environment, const char *folder);
char **mono_add_agent(char **environment, const char *agent_options);
/* The likeliest reason why no agent started in a run of `command`, whose program is at `path`. */
char *mono_explain_no_agent(char **command, const char *path);
/* The version of the Mono at `path`, or NULL if it does not answer. */
char *mono_version(const char *path);
/* Starts the Mono at `path` with no program, to see whether the agent answers. */
gboolean mono_loads_agent(const char *path);
/* The same for --profile=aot, with the agents' folder in LD_LIBRARY_PATH. */
gboolean mono_loads_our_aot_recorder(const char *path);
