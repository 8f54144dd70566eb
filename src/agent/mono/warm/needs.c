#include "agent/mono/warm/needs.h"

#include "agent/mono/warm/il.h"
#include "agent/mono/warm/memo.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/loader.h>

static MonoImage *own_image;
static void (*announce_image)(MonoImage *image);

void needs_start(MonoImage *being_compiled, void (*announce)(MonoImage *image))
{
    own_image = being_compiled;
    announce_image = announce;
}

static WarmNeeds bit_of(MonoImage *image)
{
    static Memo bits;
    static unsigned next;
    if (image == own_image || image == mono_get_corlib())
        return 0;
    bool is_new;
    WarmNeeds *bit = memo_find(&bits, image, &is_new);
    if (is_new) {
        *bit = (WarmNeeds)1 << next;
        next += next < WARM_LAST_NEED;
        announce_image(image);
    }
    return *bit;
}

static WarmNeeds needs_to_name(MonoClass *klass);

static void add_named_type(MonoType *type, void *needs)
{
    *(WarmNeeds *)needs |= needs_to_name(mono_class_from_mono_type(type));
}

static bool is_type_parameter(MonoClass *klass)
{
    int kind = mono_type_get_type(mono_class_get_type(klass));
    return kind == MONO_TYPE_VAR || kind == MONO_TYPE_MVAR;
}

static MonoClass *definition_of(MonoClass *klass)
{
    uint32_t token = mono_class_get_type_token(klass);
    return token ? il_class(mono_class_get_image(klass), token, NULL) : NULL;
}

/* To know a class at all, Mono loads its base, and its arguments or element. */
static WarmNeeds needs_to_name(MonoClass *klass)
{
    static Memo known;
    if (!klass || is_type_parameter(klass))
        return 0;
    bool is_new;
    WarmNeeds *needs = memo_find(&known, klass, &is_new);
    if (is_new) {
        *needs = bit_of(mono_class_get_image(klass));
        il_class_arguments(klass, add_named_type, needs);
        *needs |= needs_to_name(mono_class_get_element_class(klass));
        /* An instance takes the bases of its definition, since those of `A<T> : B<A<A<T>>>` would
         * have no end. */
        MonoClass *definition = definition_of(klass);
        if (definition != klass)
            return *needs |= needs_to_name(definition);
        *needs |= needs_to_name(mono_class_get_parent(klass));
        void *iterator = NULL;
        for (MonoClass *interface; (interface = mono_class_get_interfaces(klass, &iterator));)
            *needs |= needs_to_name(interface);
    }
    return *needs;
}

/* A value is laid out where it is held; a reference needs only its class's name. */
static WarmNeeds needs_to_hold(MonoType *type)
{
    MonoClass *klass = type ? mono_class_from_mono_type(type) : NULL;
    return klass && mono_class_is_valuetype(klass) ? needs_of_class(klass) : needs_to_name(klass);
}

static void add_held_type(MonoType *type, void *needs)
{
    *(WarmNeeds *)needs |= needs_to_hold(type);
}

WarmNeeds needs_of_class(MonoClass *klass)
{
    static Memo known;
    if (!klass || is_type_parameter(klass))
        return 0;
    bool is_new;
    WarmNeeds *needs = memo_find(&known, klass, &is_new);
    if (is_new) {
        *needs = needs_to_name(klass);
        il_class_arguments(klass, add_held_type, needs);
        if (mono_class_get_rank(klass))
            return *needs |= needs_of_class(mono_class_get_element_class(klass));
        MonoClass *definition = definition_of(klass);
        if (definition != klass)
            return *needs |= needs_of_class(definition);
        *needs |= needs_of_class(mono_class_get_parent(klass));
        void *iterator = NULL;
        for (MonoClassField *field; (field = mono_class_get_fields(klass, &iterator));)
            *needs |= needs_to_hold(mono_field_get_type(field));
    }
    return *needs;
}

static WarmNeeds needs_to_call(MonoMethod *method)
{
    WarmNeeds needs = needs_of_class(mono_method_get_class(method));
    il_method_arguments(method, add_held_type, &needs);
    MonoMethodSignature *signature = mono_method_signature(method);
    if (!signature)
        return needs;
    void *iterator = NULL;
    for (MonoType *type; (type = mono_signature_get_params(signature, &iterator));)
        needs |= needs_to_hold(type);
    return needs | needs_to_hold(mono_signature_get_return_type(signature));
}

static WarmNeeds of_locals_and_handlers(MonoMethod *method, MonoMethodHeader *header)
{
    WarmNeeds needs = 0;
    uint32_t count;
    MonoType **locals = mono_method_header_get_locals(header, &count, NULL);
    for (uint32_t i = 0; i < count; i++)
        needs |= needs_to_hold(locals[i]);
    void *iterator = NULL;
    for (MonoExceptionClause clause;
         mono_method_header_get_clauses(header, method, &iterator, &clause);) {
        if (clause.flags == MONO_EXCEPTION_CLAUSE_NONE)
            needs |= needs_to_name(clause.data.catch_class);
    }
    return needs;
}

WarmNeeds needs_of_method(MonoMethod *method)
{
    static Memo known;
    bool is_new;
    WarmNeeds *needs = memo_find(&known, method, &is_new);
    if (!is_new)
        return *needs;
    IlReader reader = il_open(method);
    *needs =
        needs_to_call(method) | (reader.header ? of_locals_and_handlers(method, reader.header) : 0);
    for (Instruction next; il_next(&reader, &next);)
        *needs |= next.method ? needs_to_call(next.method) : needs_of_class(next.klass);
    il_close(&reader);
    return *needs;
}
