/* The file that an agent writes when it was loaded by hand, and the one that was there before. */
#pragma once

#include "agent/core/options/options.h"

#include <limits.h>

/* Opens and locks a private file for the trace, and sets its path. That has .PID added, which the
 * user is told, if another process is writing the output or it holds anything but a trace. Returns
 * -1 with errno set. */
int trace_target_open(const AgentOptions *options, char path[PATH_MAX]);
/* The replaced trace stays open, without a name, until one of these is called. Both return
 * whether there was one. */
bool trace_target_drop_old(void);
/* For a run that never started: puts it back in place of the new trace, and says so. */
bool trace_target_restore_old(void);
