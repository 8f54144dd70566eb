/* How a JVM is made to load the agent when it starts. */
#pragma once

#include <glib.h>

gboolean jvm_check_agent(GError **error);
/* Replaces `*command`, whose program is at `path`, and `*environment`. A launcher of the JDK gets
 * an option. Any other JVM, behind a script or in a child process, gets it through the environment,
 * and says so on its stderr. */
void jvm_add_agent(char ***command, char ***environment, const char *path,
                   const char *agent_options);
/* Starts the java at `path` with no program. Returns its version, or NULL if it does not answer. */
char *jvm_try(const char *path, gboolean *loads_agent);
