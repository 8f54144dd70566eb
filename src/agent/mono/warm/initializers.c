#include "agent/mono/warm/initializers.h"

#include "agent/mono/warm/il.h"
#include "agent/mono/warm/memo.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/attrdefs.h>
#include <mono/metadata/loader.h>
#include <string.h>

enum {
    DEEPEST_CALL = 3
};

static bool is_in_corlib(MonoClass *klass)
{
    return mono_class_get_image(klass) == mono_get_corlib();
}

static bool have_one_definition(MonoClass *a, MonoClass *b)
{
    return mono_class_get_image(a) == mono_class_get_image(b) &&
           mono_class_get_type_token(a) == mono_class_get_type_token(b);
}

static bool is_plain_in_corlib(MonoMethod *method)
{
    const char *name = mono_method_get_name(method);
    const char *space = mono_class_get_namespace(mono_method_get_class(method));
    MonoMethodSignature *signature = mono_method_signature(method);
    if (strcmp(name, ".ctor") == 0 && signature && mono_signature_get_param_count(signature) == 0)
        return strcmp(space, "System.Collections.Generic") == 0 ||
               mono_method_get_class(method) == mono_get_object_class();
    return strcmp(name, "InitializeArray") == 0 || strcmp(name, "GetTypeFromHandle") == 0;
}

static bool keeps_to_itself(MonoMethod *method, MonoClass *owner, int depth);

static bool is_private_step(const Instruction *step, MonoClass *owner, int depth)
{
    if (step->is_unresolved || step->opcode == MONO_CEE_THROW || step->opcode == MONO_CEE_CALLI ||
        step->opcode == MONO_CEE_JMP)
        return false;
    if (il_accesses_static(step))
        return have_one_definition(step->klass, owner);
    if (!il_calls(step))
        return true;
    if (is_in_corlib(step->klass))
        return is_plain_in_corlib(step->method);
    return step->opcode != MONO_CEE_CALLVIRT && depth < DEEPEST_CALL &&
           (have_one_definition(step->klass, owner) ||
            initializer_of(step->klass) == INITIALIZER_UNSEEN) &&
           keeps_to_itself(step->method, owner, depth + 1);
}

/* Whether it reads and writes nothing but `owner`'s statics and what it makes. */
static bool keeps_to_itself(MonoMethod *method, MonoClass *owner, int depth)
{
    IlReader reader = il_open(method);
    bool does = reader.header != NULL;
    for (Instruction next; does && il_next(&reader, &next);)
        does = is_private_step(&next, owner, depth);
    il_close(&reader);
    return does;
}

Initializer initializer_of(MonoClass *klass)
{
    static Memo known;
    uint32_t token = mono_class_get_type_token(klass);
    MonoClass *definition = token && !mono_class_get_rank(klass)
                                ? il_class(mono_class_get_image(klass), token, NULL)
                                : NULL;
    if (!definition)
        return INITIALIZER_UNSEEN;
    bool is_new;
    uint64_t *kind = memo_find(&known, definition, &is_new);
    MonoMethod *constructor =
        is_new ? mono_class_get_method_from_name(definition, ".cctor", 0) : NULL;
    if (constructor) {
        /* This is also the answer for a cycle of initializers, while it is being followed. */
        *kind = mono_class_get_flags(definition) & MONO_TYPE_ATTR_BEFORE_FIELD_INIT
                    ? INITIALIZER_EARLY
                    : INITIALIZER_EXACT;
        if (*kind == INITIALIZER_EARLY &&
            (is_in_corlib(definition) || keeps_to_itself(constructor, definition, 0)))
            *kind = INITIALIZER_UNSEEN;
    }
    return (Initializer)*kind;
}
