/* Turns sampling on and off for the whole process. */
#pragma once

#include "agent/core/options/options.h"

/* Once in a recording, and as early as can be. The options must outlive it. */
void sampler_configure(const AgentOptions *options);
/* Starts sampling every thread, those to come too; 0 stops it. The signal has its handler already,
 * with SA_SIGINFO, and perf events will call that too. Under no lock. */
void sampler_use_signal(int signal);
