/* Finds where a thread keeps the references in a generic type's [ThreadStatic] fields. */
#pragma once

#include "agent/coreclr/clr.h"

/* During a collection: the address that the fields' offsets count from, or 0 if it has none. */
uintptr_t thread_block_of(ClrThread thread, uintptr_t module_number, uintptr_t type_number);
