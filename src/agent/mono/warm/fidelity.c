#include "agent/mono/warm/fidelity.h"

#include "agent/mono/warm/il.h"
#include "agent/mono/warm/initializers.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/attrdefs.h>
#include <mono/metadata/loader.h>
#include <string.h>

enum {
    AGGRESSIVE_INLINING = 0x100,
    /* Mono's own limits on inlining: bytes of IL, and calls within calls. */
    INLINED_BELOW = 20,
    DEEPEST_INLINING = 10,
    MOST_CLASSES_ORDERED = 32,
};

static uint32_t implementation_flags(MonoMethod *method)
{
    uint32_t flags;
    mono_method_get_flags(method, &flags);
    return flags;
}

static bool is_in_corlib(MonoClass *klass)
{
    return mono_class_get_image(klass) == mono_get_corlib();
}

/* The JIT may use the processor's instruction. Precompiled code calls a function of the runtime,
 * which rounds 0.49999999999999994 up. */
static bool rounds(const Instruction *step)
{
    if (!il_calls(step) || !is_in_corlib(step->klass) ||
        strcmp(mono_method_get_name(step->method), "Round") != 0 ||
        strcmp(mono_class_get_name(step->klass), "Math") != 0)
        return false;
    MonoMethodSignature *signature = mono_method_signature(step->method);
    return mono_signature_get_param_count(signature) == 1 &&
           mono_type_get_type(mono_signature_get_return_type(signature)) == MONO_TYPE_R8;
}

static bool initializes_early(const Instruction *step)
{
    return il_accesses_static(step) && initializer_of(step->klass) == INITIALIZER_EARLY;
}

/* If a method needs an object, a constructor of its class has been called, and that ran the static
 * one. */
static bool needs_an_object(MonoMethod *method)
{
    return !(mono_method_get_flags(method, NULL) & MONO_METHOD_ATTR_STATIC) &&
           !mono_class_is_valuetype(mono_method_get_class(method)) &&
           strcmp(mono_method_get_name(method), ".ctor") != 0;
}

static bool has_effect(const Instruction *step)
{
    return step->branches || il_calls(step) ||
           strncmp(mono_opcode_name(step->opcode), "st", 2) == 0;
}

static CallVerdict judge_call(MonoClass *home, MonoMethod *callee, int depth);

/* Inlined by the JIT, code runs an early initializer when it reaches the field. Inlined ahead of
 * time, it does so before the caller starts; and left as a call, before the callee starts. So a
 * call does the same as the JIT only if the field comes first. */
static CallVerdict judge_body(MonoClass *home, IlReader *reader, int depth)
{
    MonoClass *own = mono_method_get_class(reader->method);
    CallVerdict verdict = CALL_MAY_BE_INLINED;
    bool has_acted = false;
    for (Instruction next; verdict != CALL_NEEDS_JIT && il_next(reader, &next);) {
        CallVerdict step = rounds(&next) ? CALL_MUST_STAY : CALL_MAY_BE_INLINED;
        if (initializes_early(&next))
            step = next.klass == own || (!has_acted && verdict == CALL_MAY_BE_INLINED)
                       ? CALL_MUST_STAY
                       : CALL_NEEDS_JIT;
        else if (il_calls(&next) && next.method != reader->method &&
                 judge_call(home, next.method, depth + 1) == CALL_NEEDS_JIT)
            step = CALL_NEEDS_JIT;
        verdict = step > verdict ? step : verdict;
        has_acted |= has_effect(&next);
    }
    return verdict;
}

/* `home` is the class of the method being compiled. */
static CallVerdict judge_call(MonoClass *home, MonoMethod *callee, int depth)
{
    uint32_t flags = implementation_flags(callee);
    if (flags & MONO_METHOD_IMPL_ATTR_NOINLINING || depth > DEEPEST_INLINING)
        return CALL_MAY_BE_INLINED;
    MonoClass *klass = mono_method_get_class(callee);
    bool has_initializer = initializer_of(klass) != INITIALIZER_UNSEEN;
    /* The JIT runs the initializer as it compiles the caller, and inlines. */
    if (has_initializer && klass != home && flags & AGGRESSIVE_INLINING)
        return CALL_NEEDS_JIT;
    CallVerdict verdict = CALL_MAY_BE_INLINED;
    if (!is_in_corlib(klass)) {
        IlReader reader = il_open(callee);
        if (flags & AGGRESSIVE_INLINING || bytes_left(reader.code) < INLINED_BELOW)
            verdict = judge_body(home, &reader, depth);
        il_close(&reader);
    }
    /* The JIT keeps the call, whose first run is what runs the initializer. */
    bool initializes = has_initializer && klass != home && !needs_an_object(callee);
    return initializes && verdict == CALL_MAY_BE_INLINED ? CALL_MUST_STAY : verdict;
}

CallVerdict fidelity_judge_call(MonoMethod *caller, MonoMethod *callee)
{
    return judge_call(mono_method_get_class(caller), callee, 0);
}

/* The JIT runs a method's early initializers in the order of its IL, and an image in that of its
 * machine code, where a block that ends in `throw` has been moved to the end. */
typedef struct {
    MonoClass *classes[MOST_CLASSES_ORDERED];
    size_t count;
    bool block_has_first_use;
    bool first_use_was_moved;
} InitializerOrder;

static bool changes_order(InitializerOrder *order, const Instruction *step)
{
    if (step->opcode == MONO_CEE_THROW)
        order->first_use_was_moved |= order->block_has_first_use;
    if (step->branches || step->opcode == MONO_CEE_RET)
        order->block_has_first_use = false;
    if (!initializes_early(step))
        return false;
    for (size_t i = 0; i < order->count; i++) {
        if (order->classes[i] == step->klass)
            return false;
    }
    if (order->first_use_was_moved || order->count == MOST_CLASSES_ORDERED)
        return true;
    order->classes[order->count++] = step->klass;
    order->block_has_first_use = true;
    return false;
}

bool fidelity_needs_jit(MonoMethod *method)
{
    IlReader reader = il_open(method);
    InitializerOrder order = {0};
    bool does = false;
    for (Instruction next; !does && il_next(&reader, &next);) {
        does = rounds(&next) || changes_order(&order, &next) ||
               (il_calls(&next) && fidelity_judge_call(method, next.method) == CALL_NEEDS_JIT);
    }
    il_close(&reader);
    return does;
}
