/* What both of Mono's agents ask the runtime about types and methods. */
#pragma once

#include "format/trace/records.h"

#include <mono/metadata/class.h>

enum {
    MOST_GENERIC_ARGUMENTS = 64,
    /* Generic recursion can nest types without end; deeper arguments are taken as unknown. */
    MOST_TYPE_NESTING = 32,
    LONGEST_TYPE_PATH = 1024,
};

typedef struct {
    const char *name_space;
    char path[LONGEST_TYPE_PATH]; /* Outer`1/Inner */
} TypeName;

typedef struct {
    size_t count;
    MonoType *const *types; /* in place of too many, one that is NULL */
} TypeArguments;

void reflect_type_name(MonoClass *type, TypeName *name);
TypeShape reflect_shape(MonoClass *type);
TypeArguments reflect_type_arguments(MonoClass *type);
TypeArguments reflect_method_arguments(MonoMethod *method);
/* `full_name` is mono_method_full_name's, or "" for a method that was compiled. NULL if it cannot
 * be had; else mono_free() it. */
char *reflect_signature(MonoMethod *method, const char *full_name);
