#include "agent/mono/reflection.h"

#include <string.h>

/* The public headers leave generic contexts opaque and do not declare these functions, though Mono
 * exports them. Without them, generic arguments are in a method's name only. */
typedef struct {
    unsigned id;
    unsigned count : 22;
    MonoType *arguments[];
} GenericInstance;

typedef struct {
    const GenericInstance *of_type;
    const GenericInstance *of_method;
} GenericContext;

const GenericContext *mono_class_get_context(MonoClass *type) __attribute__((weak));
const GenericContext *mono_method_get_context(MonoMethod *method) __attribute__((weak));
char *mono_signature_full_name(MonoMethodSignature *signature) __attribute__((weak));

void reflect_type_name(MonoClass *type, TypeName *name)
{
    MonoClass *levels[MOST_TYPE_NESTING];
    size_t depth = 0;
    do
        levels[depth++] = type;
    while (depth < MOST_TYPE_NESTING && (type = mono_class_get_nesting_type(type)));
    name->name_space = mono_class_get_namespace(levels[depth - 1]);
    char *out = name->path;
    const char *last = name->path + sizeof name->path - 1;
    while (depth-- > 0) {
        const char *level = mono_class_get_name(levels[depth]);
        out = mempcpy(out, level, strnlen(level, (size_t)(last - out)));
        if (depth > 0 && out < last)
            *out++ = '/';
    }
    *out = '\0';
}

TypeShape reflect_shape(MonoClass *type)
{
    switch (mono_type_get_type(mono_class_get_type(type))) {
    case MONO_TYPE_ARRAY:
    case MONO_TYPE_SZARRAY:
        return TYPE_ARRAY;
    case MONO_TYPE_PTR:
        return TYPE_POINTER;
    case MONO_TYPE_VAR:
    case MONO_TYPE_MVAR:
        return TYPE_PARAMETER;
    default:
        return TYPE_NAMED;
    }
}

static TypeArguments arguments_of(const GenericInstance *instance)
{
    /* Too many arguments become one unknown one. With none at all, an instance would pass for its
     * definition. */
    static MonoType *const unknown[] = {NULL};
    if (instance && instance->count > MOST_GENERIC_ARGUMENTS)
        return (TypeArguments){1, unknown};
    return instance ? (TypeArguments){instance->count, instance->arguments} : (TypeArguments){0};
}

TypeArguments reflect_type_arguments(MonoClass *type)
{
    const GenericContext *context = mono_class_get_context ? mono_class_get_context(type) : NULL;
    return arguments_of(context ? context->of_type : NULL);
}

TypeArguments reflect_method_arguments(MonoMethod *method)
{
    const GenericContext *context =
        mono_method_get_context ? mono_method_get_context(method) : NULL;
    return arguments_of(context ? context->of_method : NULL);
}

char *reflect_signature(MonoMethod *method, const char *full_name)
{
    /* Asking again for a signature that failed to load makes Mono print a warning. */
    if (!mono_signature_full_name || strstr(full_name, "(<unable to load signature>)"))
        return NULL;
    return mono_signature_full_name(mono_method_signature(method));
}
