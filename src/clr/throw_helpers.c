#include "clr/throw_helpers.h"

#include <stddef.h>

const char *const clr_throw_helpers[] = {
    "System.ThrowHelper:",
    "System.Runtime.ExceptionServices.",
    "System.Runtime.CompilerServices.TaskAwaiter",
    "System.Runtime.CompilerServices.ConfiguredTaskAwaitable",
    NULL,
};
