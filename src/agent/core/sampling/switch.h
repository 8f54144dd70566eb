/* Turns sampling on and off for the whole process. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/core/sampling/signals.h"

/* Once in a recording, and as early as can be. The options must outlive it. */
void sampler_configure(const AgentOptions *options);
/* Starts sampling every thread, those to come too. Both are called under no lock. */
void sampler_start(const SampleHandler *handler);
void sampler_stop(void);
/* For the keeper's chores: finds a signal again, if the program has reset or taken this one. */
void sampler_keep_signal(void);
