#include "clr/mono_name.h"

#include "format/identity.h"

#include <string.h>

/* The first `separator` that is outside all angle brackets, or `end`. */
static const char *find_outside(const char *text, const char *end, const char *separator)
{
    for (int depth = 0; text < end; text++) {
        depth += (*text == '<') - (*text == '>');
        if (depth == 0 && strncmp(text, separator, strlen(separator)) == 0)
            break;
    }
    return text;
}

/* The names that compilers make up have brackets too, as in <Main>d__0 and <Module>. But those
 * brackets come first in a name, where generic arguments never do. */
static const char *find_arguments(const char *text, const char *end)
{
    if (end == text || end[-1] != '>')
        return NULL;
    int depth = 0;
    while (--end > text) {
        depth += (*end == '>') - (*end == '<');
        if (depth == 0)
            return end[-1] == '/' || end[-1] == '.' ? NULL : end;
    }
    return NULL;
}

GenericName generic_name_parse(const char *text, gsize length)
{
    const char *bracket = find_arguments(text, text + length);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (const char *at = bracket ? bracket + 1 : NULL; at && at < text + length - 1;) {
        const char *end = find_outside(at, text + length - 1, ", ");
        g_autofree char *argument = g_strndup(at, (gsize)(end - at));
        g_strv_builder_add(arguments, argument);
        at = *end == ',' ? end + strlen(", ") : NULL;
    }
    return (GenericName){g_strndup(text, bracket ? (gsize)(bracket - text) : length),
                         g_strv_builder_end(arguments)};
}

void generic_name_clear(GenericName *name)
{
    g_clear_pointer(&name->definition, g_free);
    g_clear_pointer(&name->arguments, g_strfreev);
}

gboolean method_name_parse(MethodName *name, const char *text)
{
    const char *parameters = signature_parameters(text).text;
    if (*parameters != '(' || parameters == text || parameters[-1] != ' ')
        return FALSE;
    const char *end = parameters - 1;
    const char *colon = find_outside(text, end, ":");
    if (colon == end)
        return FALSE;
    *name = (MethodName){generic_name_parse(text, (gsize)(colon - text)),
                         generic_name_parse(colon + 1, (gsize)(end - colon - 1)), parameters};
    return TRUE;
}

void method_name_clear(MethodName *name)
{
    generic_name_clear(&name->type);
    generic_name_clear(&name->method);
}
