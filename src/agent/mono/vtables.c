#include "agent/mono/vtables.h"

#include "agent/core/status.h"
#include "agent/core/threads.h"
#include "agent/mono/fields.h"
#include "agent/mono/identity.h"

#include <stdlib.h>

KeyMap known_vtables;

/* Vtables of the root domain, which are never freed and so can be described late. The list takes no
 * lock, which would cost two system calls for each class of a run that never needs them. */
typedef struct Waiting {
    MonoVTable *vtable;
    struct Waiting *next;
} Waiting;

/* As the head of the list, this means that vtables are now described at once. */
static Waiting none_may_wait;
static _Atomic(Waiting *) waiting;

static KnownVtable describe(MonoVTable *vtable)
{
    MonoClass *type = mono_vtable_class(vtable);
    bool varies = mono_class_get_rank(type) > 0 || type == mono_get_string_class();
    KnownVtable known = {.id = identity_of_type(type),
                         .fixed_size =
                             varies ? 0 : ((uint32_t)mono_class_instance_size(type) + 7) & ~7U};
    KnownVtable old = known_vtable_get(&known_vtables, key_of(vtable));
    if (old.id == known.id && old.fixed_size == known.fixed_size)
        return known;
    known_vtable_put(&known_vtables, key_of(vtable), known);
    /* The address was that of a vtable in a domain that has been unloaded. */
    if (old.id)
        threads_forget_key(key_of(vtable));
    return known;
}

KnownVtable vtables_identify(MonoVTable *vtable)
{
    KnownVtable known = known_vtable_get(&known_vtables, key_of(vtable));
    return known.id || !status_is_recording() ? known : describe(vtable);
}

static void describe_with_fields(MonoVTable *vtable)
{
    fields_describe(mono_vtable_class(vtable), describe(vtable).id);
}

static bool let_wait(MonoVTable *vtable)
{
    Waiting *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    for (*entry = (Waiting){vtable, waiting}; entry->next != &none_may_wait;) {
        if (atomic_compare_exchange_weak(&waiting, &entry->next, entry))
            return true;
    }
    free(entry);
    return false;
}

static void on_vtable_loaded(MonoProfiler *profiler, MonoVTable *vtable)
{
    (void)profiler;
    if (status_is_recording() &&
        (mono_vtable_domain(vtable) != mono_get_root_domain() || !let_wait(vtable)))
        describe_with_fields(vtable);
}

/* A class's first objects can be made, and another thread can collect, before its vtable is
 * reported as loaded. */
static void on_vtable_loading(MonoProfiler *profiler, MonoVTable *vtable)
{
    (void)profiler;
    if (status_is_recording() && mono_vtable_class(vtable))
        describe(vtable);
}

void vtables_start(MonoProfilerHandle profiler, EventSet events)
{
    waiting = events & EVENT_HEAP ? &none_may_wait : NULL;
    mono_profiler_set_vtable_loaded_callback(profiler, on_vtable_loaded);
    if (events & (EVENT_ALLOC | EVENT_FREED | EVENT_HEAP))
        mono_profiler_set_vtable_loading_callback(profiler, on_vtable_loading);
}

void vtables_describe_all(void)
{
    Waiting *entry = atomic_exchange(&waiting, &none_may_wait);
    for (Waiting *next; entry && entry != &none_may_wait; entry = next) {
        next = entry->next;
        describe_with_fields(entry->vtable);
        free(entry);
    }
}
