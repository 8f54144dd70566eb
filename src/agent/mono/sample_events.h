/* Samples. Mono's own sampler signals idle threads too, so it stays off; our timers raise its
 * signal, and its handler makes the stack safe to walk. */
#pragma once

#include "agent/core/options/options.h"

#include <mono/metadata/profiler.h>

void sample_events_start(MonoProfilerHandle profiler, const AgentOptions *options);
/* Once Mono has installed its handler. */
void sample_events_begin(void);
/* A signal handler cannot ask for a name, so code is named when it is compiled or loaded. */
void sample_events_note_code(MonoJitInfo *code);
