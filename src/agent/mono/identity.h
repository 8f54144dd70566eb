/* Gives Mono's images, types and methods their numbers in the trace, and writes what they are on
 * first sight. These call into the runtime: not under a lock, nor with the world stopped.
 */
#pragma once

#include "agent/core/key_map.h"
#include "agent/core/options/filter.h"

#include <mono/metadata/profiler.h>

typedef struct {
    uint32_t id;
    uint32_t id_for_calls; /* the same if its calls are recorded, and else 0 */
} KnownMethod;

KEY_MAP_OF(KnownMethod, known_method);

/* MonoMethod * -> KnownMethod */
extern KeyMap known_methods __attribute__((visibility("hidden")));
/* Where a method's code starts -> its number. Code that takes the place of other code is noted
 * before it runs, so unlike known_methods this is never emptied. */
extern KeyMap known_code __attribute__((visibility("hidden")));

/* `filter` is NULL when no calls are recorded. */
void identity_start(MonoProfilerHandle profiler, const Filter *filter);

/* These return 0 once recording has stopped. */
uint32_t identity_of_type(MonoClass *type);
KnownMethod identity_of_method(MonoMethod *method);
/* The same, and puts `code` in known_code. */
KnownMethod identity_of_code(MonoMethod *method, const void *code);
