#include "agent/coreclr/calls/choice.h"

#include "agent/coreclr/names/spelling.h"

enum {
    METHOD_IS_ABSTRACT = 0x0400,
    METHOD_IS_PINVOKE = 0x2000,
    IMPLEMENTED_BY_RUNTIME = 0x0003, /* as is a delegate's Invoke */
    IMPLEMENTED_AS_INTERNAL_CALL = 0x1000,
};

static const Filter *rules;
static bool needs_parameters;

void choice_start(const Filter *filter)
{
    rules = filter;
    needs_parameters = false;
    for (size_t i = 0; i < filter->count; i++)
        needs_parameters |= strchr(filter->rules[i].typed, '(') != NULL;
}

static bool is_in_family(const char *name, const char *family, const char *separators)
{
    size_t length = strlen(family);
    return strncmp(name, family, length) == 0 && strchr(separators, name[length]);
}

bool assembly_is_of_framework(const char *assembly)
{
    static const char *const families[] = {
        "System",           "Microsoft.AspNetCore",  "Microsoft.Extensions", "Microsoft.Win32",
        "Microsoft.CSharp", "Microsoft.VisualBasic", "Microsoft.JSInterop",  "Microsoft.Net.Http",
        "mscorlib",         "netstandard",
    };
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (is_in_family(assembly, families[i], "."))
            return true;
    }
    return false;
}

bool assembly_is_core(const char *assembly)
{
    return strcmp(assembly, "System.Private.CoreLib") == 0;
}

bool choice_may_want_assembly(const char *assembly)
{
    return filter_has_includes(rules) || !assembly_is_of_framework(assembly);
}

static bool rules_accept(const char *assembly, Metadata *metadata, uint32_t token)
{
    MethodFacts method;
    SCOPED_TEXT(name);
    SCOPED_TEXT(type);
    MethodSpelling spelling = {0};
    metadata_method(metadata, token, &method, &name);
    metadata_add_type_name(metadata, method.type, &type);
    if (needs_parameters)
        spell_method(metadata, token, NULL, NULL, &spelling);
    FilterSubject subject = {.assembly = assembly,
                             .method = text_string(&name),
                             .full_name = text_string(&spelling.full_name)};
    subject.type = split_type_name(&type, &subject.name_space);
    bool accepts = filter_accepts(rules, &subject);
    method_spelling_free(&spelling);
    return accepts;
}

/* Only the core library has methods that the runtime treats specially. */
static Choice choice_in_core(Metadata *metadata, uint32_t token, const MethodFacts *method)
{
    SCOPED_TEXT(type);
    metadata_add_type_name(metadata, method->type, &type);
    const char *name = text_string(&type);
    /* Thousands of these stand for the processor's instructions, and are no calls at all. */
    if (is_in_family(name, "System.Runtime.Intrinsics", "."))
        return (Choice){0};
    /* The runtime's own dispatch of exceptions, which jumps to the handler and never returns. */
    if (is_in_family(name, "System.Runtime.EH", "/") ||
        is_in_family(name, "System.Runtime.StackFrameIterator", "/") ||
        is_in_family(name, "System.Runtime.ExceptionServices.InternalCalls", "/"))
        return (Choice){0};
    bool is_intrinsic = metadata_has_attribute(
        metadata, token, u"System.Runtime.CompilerServices.IntrinsicAttribute");
    return (Choice){.is_wanted = true, .inexact = is_intrinsic ? INEXACT_INTRINSIC : INEXACT_NOT};
}

Choice choice_for_method(const char *assembly, Metadata *metadata, uint32_t token)
{
    MethodFacts method;
    if (!metadata_method(metadata, token, &method, NULL) ||
        (method.attributes & METHOD_IS_ABSTRACT) ||
        (method.implementation & IMPLEMENTED_BY_RUNTIME) == IMPLEMENTED_BY_RUNTIME ||
        (rules->count && !rules_accept(assembly, metadata, token)))
        return (Choice){0};
    if ((method.attributes & METHOD_IS_PINVOKE) ||
        (method.implementation & IMPLEMENTED_AS_INTERNAL_CALL))
        return (Choice){.is_wanted = true, .inexact = INEXACT_NATIVE};
    return assembly_is_core(assembly) ? choice_in_core(metadata, token, &method)
                                      : (Choice){.is_wanted = true};
}

bool choice_wants_dynamic_method(ClrFunction function)
{
    MethodSpelling spelling = {0};
    ClrModule module;
    ModuleFacts facts = {0};
    bool wants = spell_dynamic_method(function, &module, &spelling) &&
                 spelling.origin == METHOD_DYNAMIC && module_facts(module, &facts) &&
                 choice_may_want_assembly(text_string(&facts.assembly)) &&
                 filter_accepts(rules, &(FilterSubject){
                                           .assembly = text_string(&facts.assembly),
                                           .name_space = "",
                                           .type = "object",
                                           .method = text_string(&spelling.name),
                                           .full_name = text_string(&spelling.full_name),
                                       });
    module_facts_free(&facts);
    method_spelling_free(&spelling);
    return wants;
}
