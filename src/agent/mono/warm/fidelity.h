/* Where Mono's AOT compiler would make code that does something else than the JIT's. The JIT runs
 * static constructors while it compiles, and inlines by which have run. The AOT compiler can do
 * neither, and inlines as if all had run (mono_method_check_inlining, in mini/method-to-ir.c). */
#pragma once

#include <mono/metadata/class.h>
#include <stdbool.h>

typedef enum {
    CALL_MAY_BE_INLINED,
    CALL_MUST_STAY,
    CALL_NEEDS_JIT, /* neither way does what the JIT would, so the caller is left to it */
} CallVerdict;

CallVerdict fidelity_judge_call(MonoMethod *caller, MonoMethod *callee);
bool fidelity_needs_jit(MonoMethod *method);
