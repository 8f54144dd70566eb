#include "agent/coreclr/names/spelling.h"

enum {
    INFO_IS_ARRAY = 11,
    INFO_GET_CLASS = 41,
    INFO_GET_DYNAMIC_FUNCTION = 89,
};

typedef enum {
    AS_IN_METHOD, /* List`1<int, T_REF> */
    AS_OBJECT,    /* List<System.Int32,System.String> */
} Style;

bool class_facts(ClrClass class, ClassFacts *facts)
{
    *facts = (ClassFacts){.shape = TYPE_NAMED};
    uint32_t element_kind;
    if (!class)
        return false;
    if (CLR_INFO(INFO_IS_ARRAY, ClrClass, uint32_t *, ClrClass *, uint32_t *)(
            clr.info, class, &element_kind, &facts->element, &facts->rank) == COM_OK) {
        facts->shape = TYPE_ARRAY;
        return true;
    }
    ClassArguments *arguments = &facts->arguments;
    if (CLR_INFO(INFO_GET_CLASS, ClrClass, ClrModule *, uint32_t *, void *, uint32_t, uint32_t *,
                 ClrClass *)(clr.info, class, &facts->module, &facts->token, NULL,
                             MOST_GENERIC_ARGUMENTS, &arguments->count, arguments->classes) < 0)
        return false;
    arguments->count = arguments->count <= MOST_GENERIC_ARGUMENTS ? arguments->count : 0;
    facts->metadata = metadata_having(facts->module, facts->token);
    return facts->metadata != NULL;
}

static void add_name_of_object(const ClassFacts *facts, Text *out)
{
    SCOPED_TEXT(name);
    metadata_add_type_name(facts->metadata, facts->token, &name);
    for (const char *at = text_string(&name); *at;) {
        size_t length = strcspn(at, "/`");
        text_add_bytes(out, at, length);
        at += length;
        text_add(out, *at == '/' ? "." : "");
        at += *at == '`' ? 1 + strspn(at + 1, "0123456789") : *at == '/';
    }
}

static void add_class(ClrClass class, Style style, unsigned nesting, Text *out);

static void add_known_class(const ClassFacts *facts, Style style, unsigned nesting, Text *out)
{
    size_t start = out->length;
    if (facts->shape == TYPE_ARRAY) {
        add_class(facts->element, style, nesting + 1, out);
        signature_add_rank(out, facts->rank);
    } else if (style == AS_OBJECT) {
        add_name_of_object(facts, out);
    } else {
        metadata_add_type_name(facts->metadata, facts->token, out);
        signature_shorten_name(out, start);
    }
    for (uint32_t i = 0; i < facts->arguments.count; i++) {
        text_add(out, i == 0 ? "<" : style == AS_OBJECT ? "," : ", ");
        add_class(facts->arguments.classes[i], style, nesting + 1, out);
    }
    text_add(out, facts->arguments.count ? ">" : "");
}

static void add_class(ClrClass class, Style style, unsigned nesting, Text *out)
{
    ClassFacts facts;
    if (nesting <= MOST_TYPE_NESTING && !text_is_full(out) && class_facts(class, &facts))
        add_known_class(&facts, style, nesting, out);
    else
        text_add(out, "?");
}

void spell_class(const ClassFacts *facts, Text *out)
{
    add_known_class(facts, AS_OBJECT, 0, out);
}

/* Fills `words`, and adds them to `out` in angle brackets. */
static void add_generic_words(Metadata *metadata, uint32_t owner, const ClassArguments *arguments,
                              GenericWords *words, Text *out)
{
    words->count = arguments ? arguments->count : 0;
    for (size_t i = 0; i < words->count; i++)
        add_class(arguments->classes[i], AS_IN_METHOD, 1, &words->words[i]);
    if (!words->count)
        metadata_parameter_names(metadata, owner, words);
    for (size_t i = 0; i < words->count; i++) {
        text_add(out, i ? ", " : "<");
        text_add(out, text_string(&words->words[i]));
    }
    text_add(out, words->count ? ">" : "");
}

static void free_words(GenericWords *words)
{
    for (size_t i = 0; i < words->count; i++)
        text_free(&words->words[i]);
}

static void add_type_name(void *metadata, uint32_t token, Text *out)
{
    if (metadata)
        metadata_add_type_name(metadata, token, out);
    else
        text_add(out, "?");
}

static void add_signature(ByteCursor signature, const SignatureScope *scope, MethodSpelling *out)
{
    SCOPED_TEXT(parameters);
    signature_spell_method(signature, scope, &out->signature, &parameters);
    text_add(&out->signature, text_string(&parameters));
    text_add(&out->full_name, " ");
    text_add(&out->full_name, text_string(&parameters));
}

static void add_method_name(MethodSpelling *out)
{
    text_add(&out->full_name, ":");
    text_add(&out->full_name, text_string(&out->name));
}

bool spell_method(Metadata *metadata, uint32_t token, const ClassArguments *of_type,
                  const ClassArguments *of_method, MethodSpelling *out)
{
    MethodFacts method;
    if (!metadata_method(metadata, token, &method, &out->name))
        return false;
    out->type = method.type;
    SignatureScope scope = {.add_type_name = add_type_name, .module = metadata};
    metadata_add_type_name(metadata, method.type, &out->full_name);
    signature_shorten_name(&out->full_name, 0);
    add_generic_words(metadata, method.type, of_type, &scope.of_type, &out->full_name);
    add_method_name(out);
    add_generic_words(metadata, token, of_method, &scope.of_method, &out->full_name);
    add_signature(method.signature, &scope, out);
    free_words(&scope.of_type);
    free_words(&scope.of_method);
    return true;
}

bool spell_dynamic_method(ClrFunction function, ClrModule *module, MethodSpelling *out)
{
    ComChar name[LONGEST_CLR_NAME] = {0};
    const uint8_t *signature = NULL;
    uint32_t size = 0;
    uint32_t length;
    if (CLR_INFO(INFO_GET_DYNAMIC_FUNCTION, ClrFunction, ClrModule *, const uint8_t **, uint32_t *,
                 uint32_t, uint32_t *, ComChar *)(clr.info, function, module, &signature, &size,
                                                  LONGEST_CLR_NAME, &length, name) < 0)
        return false;
    text_add_clr_name(&out->name, name);
    bool is_stub = strncmp(text_string(&out->name), "IL_STUB_", strlen("IL_STUB_")) == 0;
    out->origin = is_stub ? METHOD_STUB : METHOD_DYNAMIC;
    text_add(&out->full_name, is_stub ? "dynamicClass" : "(wrapper dynamic-method) object");
    add_method_name(out);
    SignatureScope scope = {.add_type_name = add_type_name,
                            .module = metadata_having(*module, TOKEN_GLOBAL_TYPE)};
    add_signature(bytes_of(signature, size), &scope, out);
    return true;
}

void method_spelling_free(MethodSpelling *spelling)
{
    text_free(&spelling->full_name);
    text_free(&spelling->name);
    text_free(&spelling->signature);
}

const char *split_type_name(Text *name, const char **name_space)
{
    /* A name that the compiler made can have dots of its own, after an angle bracket. */
    char *dot = name->bytes ? memrchr(name->bytes, '.', strcspn(name->bytes, "/<")) : NULL;
    *name_space = dot ? name->bytes : "";
    if (!dot)
        return text_string(name);
    *dot = '\0';
    return dot + 1;
}
