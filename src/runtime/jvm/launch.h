/* How a JVM is made to load the agent when it starts. */
#pragma once

#include "record/notices.h"

gboolean jvm_check_agent(GError **error);
/* Replaces `*command`, whose program is at `path`, and `*environment`, so that every program of the
 * command preloads the library that gives a JVM the agent. See agent/preload/interposing.h. */
void jvm_add_agent(char ***command, char ***environment, const char *path,
                   const char *agent_options, const Notices *notices);
