#include "clr/assembly_match.h"

#include "clr/mono_spelling.h"

static char **spell_arguments(const GenericArguments *arguments)
{
    char **texts = g_new0(char *, arguments->count + 1);
    for (size_t i = 0; i < arguments->count; i++)
        texts[i] = mono_spell_type(arguments->types[i]);
    return texts;
}

typedef enum {
    FIT_NONE,
    /* The stock recorder drops generic arguments that the format cannot hold, and leaves them in
     * the signature, which then matches nothing. */
    FIT_BY_COUNT,
    FIT_AS_DEFINITION,
    FIT_EXACT,
} Fit;

static Fit fit_of(Assembly *assembly, guint32 token, const MethodIdentity *method)
{
    if (!g_str_equal(assembly_method_name(assembly, token), method->name))
        return FIT_NONE;
    SignatureContext context;
    ByteCursor blob = assembly_method_signature(assembly, token, &context);
    SignatureCounts counts = signature_counts(blob);
    if (!bytes_left(blob) ||
        counts.parameters != (guint32)signature_parameters(method->signature).count ||
        (method->arguments.count && method->arguments.count != counts.generic_parameters))
        return FIT_NONE;
    gboolean lacks_arguments = (*context.type_arguments && !method->type->arguments.count) ||
                               counts.generic_parameters > method->arguments.count;
    g_auto(GStrv) of_type = spell_arguments(&method->type->arguments);
    g_auto(GStrv) of_method = spell_arguments(&method->arguments);
    context.type_arguments = *of_type ? of_type : context.type_arguments;
    context.open_type = *of_type ? NULL : context.open_type;
    context.method_arguments = *of_method ? of_method : context.method_arguments;
    g_autofree char *signature = signature_spell(&context, blob);
    if (g_strcmp0(signature, method->signature) != 0)
        return lacks_arguments ? FIT_BY_COUNT : FIT_NONE;
    return counts.generic_parameters == method->arguments.count ? FIT_EXACT : FIT_AS_DEFINITION;
}

guint32 assembly_find_method(Assembly *assembly, const MethodIdentity *method)
{
    const TypeIdentity *type = assembly_find_type(assembly, method->type);
    if (!type)
        return 0;
    g_autoptr(GArray) tokens = assembly_methods_of(assembly, type);
    guint32 found = 0;
    Fit best = FIT_NONE;
    for (guint i = 0; i < tokens->len && best < FIT_EXACT; i++) {
        guint32 token = g_array_index(tokens, guint32, i);
        Fit fit = fit_of(assembly, token, method);
        if (fit > best) {
            best = fit;
            found = token;
        }
    }
    return found;
}
