/* Runs the jitwick command that was installed beside this agent, for work too big for an agent. */
#pragma once

/* Waits for the command to end. Its output goes to stderr. `arguments[0]` is overwritten with the
 * tool's path. */
void tool_run(char **arguments);
