#include "read/jvm_methods.h"

#include <stdlib.h>
#include <string.h>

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

/* Where the address of a hidden class starts, or NULL. JFR has Shop$$Lambda/0x7f0a, or
 * Shop$$Lambda$8+0x7f0a/3600, or Shop$$Lambda$8/3600; async-profiler has what JVMTI gives. */
static char *find_hidden_suffix(char *name)
{
    for (char *mark = name; (mark = strpbrk(mark, "+/.")); mark++) {
        if (g_ascii_isdigit(mark[1]) && !mark[1 + strspn(mark + 1, "0123456789abcdefx/;")] &&
            (mark[1] == '0' ? mark[2] == 'x' : strspn(mark + 1, "0123456789") > 4))
            return mark;
    }
    return NULL;
}

const char *jvm_class_signature(Symbols *symbols, const char *class_name)
{
    g_autofree char *signature =
        *class_name == '[' ? g_strdup(class_name) : g_strconcat("L", class_name, ";", NULL);
    char *suffix = find_hidden_suffix(signature);
    if (suffix)
        *suffix = '\0';
    g_strdelimit(signature, ".", '/');
    if (suffix) {
        g_strdelimit(suffix + 1, "/", '.');
        *suffix = '.';
    }
    return symbols_text(symbols, signature, -1);
}
