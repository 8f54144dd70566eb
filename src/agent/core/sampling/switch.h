/* Turns sampling on and off for the whole process. */
#pragma once

#include "agent/core/options/options.h"

#include <signal.h>

/* Once in a recording, and as early as can be. The options must outlive it. */
void sampler_configure(const AgentOptions *options);
/* Installs the handler unless the program has its own use for the signal. It stays after a
 * recording, because a signal may still be on its way. `held`, unless 0, waits while it runs. */
bool sampler_take_signal(int signal, void (*handler)(int, siginfo_t *, void *), int held);
/* Starts sampling every thread, those to come too; 0 stops it. The signal has its handler already,
 * with SA_SIGINFO, and perf events will call that too. Under no lock. */
void sampler_use_signal(int signal);
