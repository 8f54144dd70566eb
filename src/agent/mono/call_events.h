/* Mono's enter and leave events, as counts or as timed calls. */
#pragma once

#include "agent/core/options/options.h"

#include <mono/metadata/profiler.h>

void call_events_start(MonoProfilerHandle profiler, const AgentOptions *options);
void call_events_follow_pause(void);
