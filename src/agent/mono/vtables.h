/* The type of an object, from its vtable. Names cannot be asked for while the world is stopped, so
 * each vtable is described when it is made. */
#pragma once

#include "agent/core/key_map.h"
#include "format/event_set.h"

#include <mono/metadata/profiler.h>

typedef struct {
    uint32_t id;         /* of its type */
    uint32_t fixed_size; /* of its objects; 0 for arrays and strings, whose sizes vary */
} KnownVtable;

KEY_MAP_OF(KnownVtable, known_vtable);

/* MonoVTable * -> KnownVtable */
extern KeyMap known_vtables __attribute__((visibility("hidden")));

/* Whatever `events` do not need is put off until vtables_describe_all, which may never be called.
 */
void vtables_start(MonoProfilerHandle profiler, EventSet events);
/* From now on every vtable is described, with its fields. On a thread that is attached. */
void vtables_describe_all(void);
/* Looks a vtable up, or describes it if it was missed. */
KnownVtable vtables_identify(MonoVTable *vtable);

/* Returns the object's size, rounded up as the collector rounds it. */
static inline uint64_t object_size(MonoObject *object, uint64_t fixed_size)
{
    return fixed_size ? fixed_size : (mono_object_get_size(object) + UINT64_C(7)) & ~UINT64_C(7);
}
