#include "read/jvm_methods.h"

#include <stdlib.h>

static const char *take_text(Symbols *symbols, char *text)
{
    const char *interned = symbols_text(symbols, text ? text : "", -1);
    free(text);
    return interned;
}

MethodId jvm_methods_add(Symbols *symbols, const JvmMethod *method, gboolean is_bridge)
{
    JvmMethod *kept = symbols_allocate(symbols, sizeof *kept);
    *kept = *method;
    MethodId id = symbols_add_method(
        symbols, (Method){take_text(symbols, jvm_method_name(method, is_bridge)),
                          take_text(symbols, jvm_package_name(method->class_signature)),
                          METHOD_MANAGED, kept});
    const JvmMethod *first = symbols_method(symbols, id)->jvm;
    return is_bridge || !first || first->descriptor == method->descriptor
               ? id
               : jvm_methods_add(symbols, method, TRUE);
}
