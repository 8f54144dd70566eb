#include "agent/coreclr/names/signature.h"

#include <stdlib.h>

enum {
    ELEMENT_VOID = 0x01,
    ELEMENT_POINTER = 0x0f,
    ELEMENT_REFERENCE = 0x10,
    ELEMENT_VALUE_TYPE = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_TYPE_PARAMETER = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_INSTANCE = 0x15,
    ELEMENT_FUNCTION_POINTER = 0x1b,
    ELEMENT_VECTOR = 0x1d,
    ELEMENT_METHOD_PARAMETER = 0x1e,
    ELEMENT_REQUIRED_MODIFIER = 0x1f,
    ELEMENT_OPTIONAL_MODIFIER = 0x20,
    /* These two are the runtime's own, in dynamic methods: an address stands for the token. */
    ELEMENT_HANDLE = 0x21,
    ELEMENT_HANDLE_MODIFIER = 0x22,
    ELEMENT_SENTINEL = 0x41,

    CONVENTION_LOCALS = 0x07,
    CONVENTION_GENERIC = 0x10,
    MOST_LOCALS = 0xfffe,
    MOST_RANK = 32,
    DEEPEST_NESTING = 64,
};

static const struct {
    const char *word;
    const char *name;
} built_in[] = {
    [0x01] = {"void", "Void"},
    [0x02] = {"bool", "Boolean"},
    [0x03] = {"char", "Char"},
    [0x04] = {"sbyte", "SByte"},
    [0x05] = {"byte", "Byte"},
    [0x06] = {"int16", "Int16"},
    [0x07] = {"uint16", "UInt16"},
    [0x08] = {"int", "Int32"},
    [0x09] = {"uint", "UInt32"},
    [0x0a] = {"long", "Int64"},
    [0x0b] = {"ulong", "UInt64"},
    [0x0c] = {"single", "Single"},
    [0x0d] = {"double", "Double"},
    [0x0e] = {"string", "String"},
    [0x16] = {"typedbyref", "TypedReference"},
    [0x18] = {"intptr", "IntPtr"},
    [0x19] = {"uintptr", "UIntPtr"},
    [0x1c] = {"object", "Object"},
    /* No element: the runtime's stand-in for every reference type in shared code. */
    [0x00] = {"T_REF", "__Canon"},
};

enum {
    BUILT_IN_COUNT = sizeof built_in / sizeof *built_in
};

typedef struct {
    ByteCursor in;
    const SignatureScope *scope;
    unsigned depth;
} Reader;

void signature_shorten_name(Text *text, size_t start)
{
    const char *name = text_string(text) + start;
    if (strncmp(name, "System.", strlen("System.")) != 0)
        return;
    for (size_t i = 0; i < BUILT_IN_COUNT; i++) {
        if (built_in[i].name && strcmp(name + strlen("System."), built_in[i].name) == 0) {
            text_cut(text, start);
            text_add(text, built_in[i].word);
            return;
        }
    }
}

/* `out` is NULL, here and below, for a type that is only passed over. */
static void add(Text *out, const char *more)
{
    if (out)
        text_add(out, more);
}

void signature_add_rank(Text *text, uint32_t rank)
{
    add(text, "[");
    for (uint32_t i = 1; i < rank && i < MOST_RANK; i++)
        add(text, ",");
    add(text, "]");
}

static uint32_t take_compressed(ByteCursor *in)
{
    uint32_t first = take_byte(in);
    if (first < 0x80)
        return first;
    if (first < 0xc0)
        return (first & 0x3f) << 8 | take_byte(in);
    return (first & 0x1f) << 24 | take_be(in, 3);
}

/* Of things that each take a byte or more. */
static uint32_t take_count(ByteCursor *in)
{
    uint32_t count = take_compressed(in);
    return bytes_require(in, count <= bytes_left(*in)) ? count : 0;
}

static void skip_modifiers(ByteCursor *in)
{
    for (;;) {
        uint32_t element = peek_le(*in, 0, 1);
        if (element == ELEMENT_REQUIRED_MODIFIER || element == ELEMENT_OPTIONAL_MODIFIER) {
            take_byte(in);
            take_compressed(in);
        } else if (element == ELEMENT_HANDLE_MODIFIER) {
            take_bytes(in, 2 + sizeof(void *));
        } else if (element == ELEMENT_SENTINEL) {
            take_byte(in);
        } else {
            return;
        }
    }
}

/* Returns the number of parameters. */
static uint32_t take_method_head(ByteCursor *in)
{
    if (take_byte(in) & CONVENTION_GENERIC)
        take_compressed(in);
    return take_count(in);
}

static void take_type(Reader *reader, Text *out);

static void take_types(Reader *reader, uint32_t count, const char *separator, Text *out)
{
    for (uint32_t i = 0; i < count && !reader->in.malformed; i++) {
        add(out, i ? separator : "");
        take_type(reader, out);
    }
}

static void take_named_type(Reader *reader, Text *out)
{
    static const uint32_t tables[] = {0x02000000, 0x01000000, 0x1b000000, 0};
    uint32_t coded = take_compressed(&reader->in);
    if (!out || reader->in.malformed || text_is_full(out))
        return;
    size_t start = out->length;
    reader->scope->add_type_name(reader->scope->module, tables[coded & 3] | coded >> 2, out);
    signature_shorten_name(out, start);
}

static void take_parameter(Reader *reader, uint8_t element, Text *out)
{
    uint32_t number = take_compressed(&reader->in);
    if (!out)
        return;
    const SignatureScope *scope = reader->scope;
    const GenericWords *known =
        element == ELEMENT_TYPE_PARAMETER ? &scope->of_type : &scope->of_method;
    text_add(out, number < known->count ? text_string(&known->words[number]) : "?");
}

static void take_array_shape(ByteCursor *in, Text *out)
{
    signature_add_rank(out, take_compressed(in));
    /* The sizes, and then the lower bounds. */
    for (int list = 0; list < 2; list++) {
        for (uint32_t left = take_count(in); left > 0; left--)
            take_compressed(in);
    }
}

static void take_element(Reader *reader, uint8_t element, Text *out)
{
    switch (element) {
    case ELEMENT_POINTER:
    case ELEMENT_REFERENCE:
    case ELEMENT_VECTOR:
        take_type(reader, out);
        add(out, element == ELEMENT_POINTER ? "*" : element == ELEMENT_REFERENCE ? "&" : "[]");
        break;
    case ELEMENT_ARRAY:
        take_type(reader, out);
        take_array_shape(&reader->in, out);
        break;
    case ELEMENT_VALUE_TYPE:
    case ELEMENT_CLASS:
        take_named_type(reader, out);
        break;
    case ELEMENT_TYPE_PARAMETER:
    case ELEMENT_METHOD_PARAMETER:
        take_parameter(reader, element, out);
        break;
    case ELEMENT_INSTANCE:
        take_type(reader, out);
        add(out, "<");
        take_types(reader, take_count(&reader->in), ", ", out);
        add(out, ">");
        break;
    case ELEMENT_FUNCTION_POINTER:
        take_types(reader, take_method_head(&reader->in) + 1, "", NULL);
        add(out, "*()");
        break;
    case ELEMENT_HANDLE:
        /* EventPipe gives only the address, and a method must have one name from both. */
        take_bytes(&reader->in, sizeof(void *));
        add(out, "?");
        break;
    default:
        if (bytes_require(&reader->in,
                          element > 0 && element < BUILT_IN_COUNT && built_in[element].word))
            add(out, built_in[element].word);
    }
}

static void take_type(Reader *reader, Text *out)
{
    skip_modifiers(&reader->in);
    if (bytes_require(&reader->in, ++reader->depth <= DEEPEST_NESTING))
        take_element(reader, take_byte(&reader->in), out);
    reader->depth--;
}

void signature_spell_method(ByteCursor signature, const SignatureScope *scope, Text *result,
                            Text *parameters)
{
    Reader reader = {.in = signature, .scope = scope};
    uint32_t count = take_method_head(&reader.in);
    take_type(&reader, result);
    text_add(parameters, "(");
    take_types(&reader, count, ",", parameters);
    text_add(parameters, ")");
}

ByteCursor signature_return_type(ByteCursor signature)
{
    take_method_head(&signature);
    skip_modifiers(&signature);
    Reader reader = {.in = signature};
    take_type(&reader, NULL);
    if (reader.in.malformed)
        return reader.in;
    bool is_void = peek_le(signature, 0, 1) == ELEMENT_VOID;
    return take_bytes(&signature, is_void ? 0 : bytes_left(signature) - bytes_left(reader.in));
}

ByteCursor signature_add_local(ByteCursor locals, ByteCursor type, uint16_t *index)
{
    uint32_t count = 0;
    if (bytes_left(locals) && bytes_require(&locals, take_byte(&locals) == CONVENTION_LOCALS))
        count = take_count(&locals);
    uint8_t *start = locals.malformed || count >= MOST_LOCALS
                         ? NULL
                         : malloc(1 + sizeof(uint32_t) + bytes_left(locals) + bytes_left(type));
    if (!start)
        return (ByteCursor){0};
    *index = (uint16_t)count++;
    uint8_t *out = put_be(start, CONVENTION_LOCALS, 1);
    out = count < 0x80     ? put_be(out, count, 1)
          : count < 0x4000 ? put_be(out, 0x8000 | count, 2)
                           : put_be(out, 0xc0000000 | count, 4);
    out = put_bytes(out, locals.next, bytes_left(locals));
    out = put_bytes(out, type.next, bytes_left(type));
    return bytes_of(start, (size_t)(out - start));
}
