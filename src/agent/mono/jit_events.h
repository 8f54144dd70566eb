/* Mono's compile events. Besides `jit`, calls need them: to keep compiling out of a method's time,
 * and to learn which methods run precompiled and so uncounted. */
#pragma once

#include "format/event_set.h"

#include <mono/metadata/profiler.h>

void jit_events_start(MonoProfilerHandle profiler, EventSet events);
