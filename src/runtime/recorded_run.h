/* Runs a command with every runtime's agent at hand, and gathers one trace. */
#pragma once

#include "runtime/runtime.h"

/* `program` is the path of the command's first word. Fails only if the command was not started:
 * trouble with the trace is said, and never ends the program. */
gboolean recorded_run(const RecordOptions *options, char **command, const char *program,
                      ChildEnd *end, GError **error);
/* Fails on options that contradict each other, or that `program`'s runtime cannot honour. `program`
 * may be NULL. */
gboolean recorded_run_check(const RecordOptions *options, const char *program, GError **error);
