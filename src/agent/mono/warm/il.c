#include "agent/mono/warm/il.h"

#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/row-indexes.h>
#include <mono/metadata/tokentype.h>
#include <string.h>

/* Mono exports these, and leaves them out of its public headers. */
MonoClass *mono_class_get_checked(MonoImage *image, uint32_t token, MonoError *error);
MonoGenericContext *mono_class_get_context(MonoClass *klass);
MonoGenericContext *mono_method_get_context(MonoMethod *method);

/* Mono's MonoGenericInst and MonoGenericContext. */
typedef struct {
    unsigned id;
    unsigned count : 22;
    MonoType *types[];
} TypeArguments;

typedef struct {
    const TypeArguments *of_class;
    const TypeArguments *of_method;
} Context;

static const unsigned char operand_kinds[] = {
#define OPDEF(symbol, name, pops, pushes, operand, ...) Mono##operand,
#include <mono/cil/opcode.def>
#undef OPDEF
};

/* The operand of a switch is the number of targets that follow it. */
static const unsigned char operand_sizes[] = {
    [MonoInlineType] = 4,     [MonoInlineField] = 4,
    [MonoInlineMethod] = 4,   [MonoInlineTok] = 4,
    [MonoInlineString] = 4,   [MonoInlineSig] = 4,
    [MonoInlineVar] = 2,      [MonoShortInlineVar] = 1,
    [MonoInlineBrTarget] = 4, [MonoShortInlineBrTarget] = 1,
    [MonoInlineSwitch] = 4,   [MonoInlineR] = 8,
    [MonoShortInlineR] = 4,   [MonoInlineI] = 4,
    [MonoShortInlineI] = 1,   [MonoInlineI8] = 8,
};

enum {
    FIELD_SIGNATURE = 6 /* the first byte of one */
};

MonoClass *il_class(MonoImage *image, uint32_t token, MonoGenericContext *context)
{
    MonoError error;
    mono_error_init(&error);
    MonoClass *klass = mono_class_get_checked(image, token, &error);
    mono_error_cleanup(&error);
    if (!klass || !context || mono_metadata_token_code(token) != MONO_TOKEN_TYPE_SPEC)
        return klass;
    MonoType *type = mono_class_inflate_generic_type(mono_class_get_type(klass), context);
    return type ? mono_class_from_mono_type(type) : NULL;
}

static uint32_t member_column(MonoImage *image, uint32_t token, unsigned column)
{
    const MonoTableInfo *table = mono_image_get_table_info(image, MONO_TABLE_MEMBERREF);
    int row = (int)mono_metadata_token_index(token);
    return row >= 1 && row <= mono_table_info_get_rows(table)
               ? mono_metadata_decode_row_col(table, row - 1, column)
               : 0;
}

/* The token of the class whose field `token` names; 0 if it names no field. */
static uint32_t class_of_field(MonoImage *image, uint32_t token)
{
    if (mono_metadata_token_code(token) == MONO_TOKEN_FIELD_DEF)
        return MONO_TOKEN_TYPE_DEF | mono_metadata_typedef_from_field(image, token);
    if (mono_metadata_token_code(token) != MONO_TOKEN_MEMBER_REF)
        return 0;
    const char *signature =
        mono_metadata_blob_heap(image, member_column(image, token, MONO_MEMBERREF_SIGNATURE));
    if (!mono_metadata_decode_blob_size(signature, &signature) || *signature != FIELD_SIGNATURE)
        return 0;
    uint32_t parent = member_column(image, token, MONO_MEMBERREF_CLASS);
    uint32_t kind = parent & MONO_MEMBERREF_PARENT_MASK;
    return (parent >> MONO_MEMBERREF_PARENT_BITS) |
           (kind == MONO_MEMBERREF_PARENT_TYPEDEF   ? MONO_TOKEN_TYPE_DEF
            : kind == MONO_MEMBERREF_PARENT_TYPEREF ? MONO_TOKEN_TYPE_REF
                                                    : MONO_TOKEN_TYPE_SPEC);
}

static void resolve(MonoMethod *user, uint32_t token, Instruction *instruction)
{
    MonoImage *image = mono_class_get_image(mono_method_get_class(user));
    MonoGenericContext *context = mono_method_get_context(user);
    uint32_t table = mono_metadata_token_code(token);
    uint32_t type = table == MONO_TOKEN_TYPE_DEF || table == MONO_TOKEN_TYPE_REF ||
                            table == MONO_TOKEN_TYPE_SPEC
                        ? token
                        : class_of_field(image, token);
    if (type)
        instruction->klass = il_class(image, type, context);
    else if ((instruction->method = mono_get_method_full(image, token, NULL, context)))
        instruction->klass = mono_method_get_class(instruction->method);
    instruction->is_unresolved = !instruction->klass;
}

/* The operands of a wrapper are no tokens. */
static bool is_wrapper(MonoMethod *method)
{
    char *name = mono_method_full_name(method, false);
    bool is_one = strncmp(name, "(wrapper ", strlen("(wrapper ")) == 0;
    mono_free(name);
    return is_one;
}

IlReader il_open(MonoMethod *method)
{
    IlReader reader = {method, is_wrapper(method) ? NULL : mono_method_get_header(method)};
    uint32_t size;
    if (reader.header) {
        const unsigned char *code = mono_method_header_get_code(reader.header, &size, NULL);
        reader.code = bytes_of(code, size);
    }
    return reader;
}

bool il_next(IlReader *reader, Instruction *instruction)
{
    ByteCursor *code = &reader->code;
    /* Mono leaves the pointer at the opcode's last byte. */
    MonoOpcodeEnum opcode =
        bytes_left(*code) > 0 ? mono_opcode_value(&code->next, code->end) : MonoOpcodeEnum_Invalid;
    if (opcode < 0 || opcode >= MONO_CEE_LAST)
        return false;
    take_bytes(code, 1);
    unsigned kind = operand_kinds[opcode];
    uint32_t operand = peek_le(take_bytes(code, operand_sizes[kind]), 0, 4);
    if (kind == MonoInlineSwitch)
        take_bytes(code, 4 * (uint64_t)operand);
    if (code->malformed)
        return false;
    *instruction =
        (Instruction){opcode, kind == MonoInlineBrTarget || kind == MonoShortInlineBrTarget ||
                                  kind == MonoInlineSwitch};
    if (kind == MonoInlineType || kind == MonoInlineField || kind == MonoInlineMethod ||
        kind == MonoInlineTok)
        resolve(reader->method, operand, instruction);
    return true;
}

void il_close(IlReader *reader)
{
    if (reader->header)
        mono_metadata_free_mh(reader->header);
}

bool il_accesses_static(const Instruction *instruction)
{
    MonoOpcodeEnum opcode = instruction->opcode;
    return instruction->klass &&
           (opcode == MONO_CEE_LDSFLD || opcode == MONO_CEE_LDSFLDA || opcode == MONO_CEE_STSFLD);
}

bool il_calls(const Instruction *instruction)
{
    MonoOpcodeEnum opcode = instruction->opcode;
    return instruction->method &&
           (opcode == MONO_CEE_CALL || opcode == MONO_CEE_CALLVIRT || opcode == MONO_CEE_NEWOBJ);
}

static void visit_all(const TypeArguments *arguments, void (*visit)(MonoType *, void *), void *data)
{
    for (unsigned i = 0; arguments && i < arguments->count; i++)
        visit(arguments->types[i], data);
}

void il_class_arguments(MonoClass *klass, void (*visit)(MonoType *, void *), void *data)
{
    const Context *context = (const Context *)mono_class_get_context(klass);
    visit_all(context ? context->of_class : NULL, visit, data);
}

void il_method_arguments(MonoMethod *method, void (*visit)(MonoType *, void *), void *data)
{
    const Context *context = (const Context *)mono_method_get_context(method);
    visit_all(context ? context->of_method : NULL, visit, data);
}
