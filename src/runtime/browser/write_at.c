#include "runtime/browser/write_at.h"

#include "base/error.h"
#include "clr/assembly.h"
#include "clr/mono_spelling.h"
#include "format/spelling.h"

#include <string.h>

typedef struct {
    char *type;
    char *method;
    char *parameters;   /* with their parentheses and no spaces, or "" for any */
    Spelling nearest;   /* of the methods in the types that match */
    GString *overloads; /* the parameters of those with the right name */
    GString *pattern;
} Search;

static gboolean has_parameters(const MethodIdentity *method, const char *wanted)
{
    g_autoptr(GString) parameters = g_string_new(signature_parameters(method->signature).text);
    g_string_replace(parameters, " ", "", 0);
    return !*wanted || g_str_equal(parameters->str, wanted);
}

static void add_alternative(Search *search, const MethodIdentity *method)
{
    g_autofree char *definition = mono_spell_definition(method->type);
    g_autofree char *type = g_regex_escape_string(definition, -1);
    g_autofree char *name = g_regex_escape_string(method->name, -1);
    g_autofree char *parameters = g_regex_escape_string(
        *search->parameters ? signature_parameters(method->signature).text : "(", -1);
    g_string_append_printf(search->pattern, "%s^%s(<.*>)?:%s(<.*>)? %s",
                           search->pattern->len ? "|" : "", type, name, parameters);
}

/* A name matches without its generic arity too, so that Box finds Box`1. */
static gboolean is_named(const char *name, const char *wanted)
{
    if (!g_str_has_prefix(name, wanted))
        return FALSE;
    const char *rest = name + strlen(wanted);
    return !*rest || (*rest == '`' && !strchr(rest, '/'));
}

static void search_type(Search *search, Assembly *assembly, const TypeIdentity *type)
{
    g_autofree char *full_name = mono_spell_definition(type);
    const char *slash = strrchr(type->name, '/');
    if (!is_named(full_name, search->type) && !is_named(type->name, search->type) &&
        !(slash && is_named(slash + 1, search->type)))
        return;
    g_autoptr(GArray) tokens = assembly_methods_of(assembly, type);
    for (guint i = 0; i < tokens->len; i++) {
        const MethodIdentity *method = assembly_method(assembly, g_array_index(tokens, guint32, i));
        if (!method)
            continue;
        spelling_consider(&search->nearest, method->name);
        if (!g_str_equal(method->name, search->method))
            continue;
        g_string_append_printf(search->overloads, " %s",
                               signature_parameters(method->signature).text);
        if (has_parameters(method, search->parameters))
            add_alternative(search, method);
    }
}

static gboolean explain_failure(const Search *search, const char *description, GError **error)
{
    if (!search->nearest.nearest)
        return fail(error,
                    "%s: the site's assemblies have no type %s with methods; publishing "
                    "trims what nothing calls",
                    description, search->type);
    if (g_str_equal(search->nearest.nearest, search->method))
        return fail(error, "%s: no %s of %s takes %s; its overloads are%s", description,
                    search->method, search->type, search->parameters, search->overloads->str);
    return fail(error,
                "%s: %s has no method %s (the nearest is %s); publishing trims what nothing calls",
                description, search->type, search->method, search->nearest.nearest);
}

char *write_at_pattern(const char *description, const GPtrArray *assemblies, GError **error)
{
    g_autoptr(GString) text = g_string_new(description);
    g_string_replace(text, " ", "", 0);
    g_auto(GStrv) parts =
        g_regex_split_simple("^([^:]+)::?([^:(]+)(\\(.*\\)|)$", text->str, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3) {
        fail_usage(error, "%s: a method is written Namespace.Class::Method", description);
        return NULL;
    }
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_autoptr(GString) overloads = g_string_new(NULL);
    Search search = {g_strdelimit(parts[1], "+", '/'),
                     parts[2],
                     parts[3] ? parts[3] : "",
                     {parts[2]},
                     overloads,
                     pattern};
    for (guint i = 0; i < assemblies->len; i++) {
        guint32 count;
        const TypeIdentity *types = assembly_types(assemblies->pdata[i], &count);
        for (guint32 row = 0; row < count; row++)
            search_type(&search, assemblies->pdata[i], &types[row]);
    }
    return pattern->len || explain_failure(&search, description, error) ? g_strdup(pattern->str)
                                                                        : NULL;
}
