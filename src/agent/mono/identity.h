/* Gives Mono's images, types and methods their numbers in the trace, and writes what they are on
 * first sight. These call into the runtime: not under the agent's lock, nor with the world stopped.
 */
#pragma once

#include "agent/core/filter.h"
#include "agent/core/key_map.h"

#include <mono/metadata/profiler.h>

/* MonoMethod * -> its number, and as `extra` the same again if its calls are recorded. */
extern KeyMap known_methods __attribute__((visibility("hidden")));

/* `filter` is NULL when no calls are recorded. */
void identity_start(MonoProfilerHandle profiler, const Filter *filter);

/* These return 0 once recording has stopped. */
uint32_t identity_of_type(MonoClass *type);
KeyValue identity_of_method(MonoMethod *method);
