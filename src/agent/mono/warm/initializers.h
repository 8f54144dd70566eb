/* Whether a program can tell when a class's static constructor runs. */
#pragma once

#include <mono/metadata/class.h>

typedef enum {
    /* It has none; or it is `beforefieldinit`, and only fills its own fields. */
    INITIALIZER_UNSEEN,
    /* `beforefieldinit`: Mono runs it on preparing any method that names one of its statics. */
    INITIALIZER_EARLY,
    /* It must run at the first use of its class. */
    INITIALIZER_EXACT,
} Initializer;

Initializer initializer_of(MonoClass *klass);
