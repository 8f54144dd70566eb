/* Finds the static fields of each instance of a generic type. The profiling API knows a field only
 * by its token, which all instances share, so this reads the runtime's own structures. */
#pragma once

#include "agent/coreclr/clr.h"

typedef struct {
    ClrClass class;
    uint32_t token;
    uintptr_t slot; /* holds a reference, or a struct's box; it never moves */
} GenericStatic;

/* For the instances that this module keeps, unless it is collectible. It may run beside the
 * program, and finds none where the structures are not as expected. */
void generic_statics_visit(ClrModule module, void (*visit)(const GenericStatic *field));
