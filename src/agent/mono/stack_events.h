/* Allocations and exceptions: events of the running thread that can come with its stack. */
#pragma once

#include "agent/core/options/options.h"

#include <mono/metadata/profiler.h>

void stack_events_start(MonoProfilerHandle profiler, const AgentOptions *options);
void stack_events_follow_pause(void);
