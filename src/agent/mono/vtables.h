/* The type of an object, from its vtable. Names cannot be asked for while the world is stopped, so
 * each vtable is described when it is made. */
#pragma once

#include "agent/core/key_map.h"
#include "format/event_set.h"

#include <mono/metadata/profiler.h>

/* MonoVTable * -> its type, and as `extra` the size of an object, or 0 if that varies. */
extern KeyMap known_vtables __attribute__((visibility("hidden")));

/* What `events` do not need waits for vtables_describe_all, which may never come. */
void vtables_start(MonoProfilerHandle profiler, EventSet events);
/* From now on every vtable is described, with its fields. On a thread that is attached. */
void vtables_describe_all(void);
/* Looks a vtable up, or describes it if it was missed. */
KeyValue vtables_identify(MonoVTable *vtable);

/* As the collector rounds it. */
static inline uint64_t object_size(MonoObject *object, uint64_t fixed_size)
{
    return fixed_size ? fixed_size : (mono_object_get_size(object) + UINT64_C(7)) & ~UINT64_C(7);
}
