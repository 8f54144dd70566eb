/* Collections: their pauses, what they free, and heap snapshots. */
#pragma once

#include "agent/core/options/options.h"

#include <mono/metadata/profiler.h>

void gc_events_start(MonoProfilerHandle profiler, const AgentOptions *options);
/* Collects and takes a snapshot, on a thread that is attached. False if none came of it. */
bool gc_events_take_snapshot(void);
