#include "aot/token_choice.h"

#include "clr/assembly_match.h"
#include "format/aot/profile.h"

static const MethodIdentity *find_by_name(const MethodIdentity *method, AssemblySet *assemblies)
{
    Assembly *assembly = assembly_set_find(assemblies, method->type->image, NULL);
    return assembly ? assembly_method(assembly, assembly_find_method(assembly, method)) : NULL;
}

guint token_choice_add(AotTokens *tokens, const GPtrArray *methods, AssemblySet *assemblies)
{
    guint not_found = 0;
    for (guint i = 0; i < methods->len; i++) {
        const MethodIdentity *method = methods->pdata[i];
        if (!method->token && aot_judge_method(method) != AOT_HELD)
            continue;
        const MethodIdentity *with_token =
            method->token ? method : find_by_name(method, assemblies);
        if (with_token)
            aot_tokens_add(tokens, with_token);
        else
            not_found++;
    }
    return not_found;
}
