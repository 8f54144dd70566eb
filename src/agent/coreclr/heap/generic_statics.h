/* Finds the static fields of each instance of a generic type. The profiling API knows a field only
 * by its token, which all instances share, so this reads the runtime's own structures. */
#pragma once

#include "agent/coreclr/clr.h"

typedef struct {
    ClrClass class;
    uint32_t token;
    bool is_per_thread;
    uint32_t offset; /* of its slot, in the type's block */
    /* The block, which never moves; or for a thread's, the number of the type and of its module. */
    uintptr_t block;
    uintptr_t module_number;
} GenericStatic;

/* For the instances that this module keeps, unless it is collectible. It may run beside the
 * program, and finds none where the structures are not as expected. */
void generic_statics_visit(ClrModule module, void (*visit)(const GenericStatic *field));
/* During a collection: what the field refers to, or its struct's box, or 0. */
ClrObject generic_static_object(const GenericStatic *field, ClrThread thread);
