/* Runs the jitwick command that was installed beside this agent, for work too big for an agent. */
#pragma once

/* Waits for it. Its output goes to stderr. `arguments` starts with a place for the tool's path. */
void tool_run(char **arguments);
