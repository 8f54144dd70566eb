#include "clr/il_calls.h"

enum {
    CALL = 0x28,
    CALL_INDIRECT = 0x29,
    SWITCH = 0x45,
    CALL_VIRTUAL = 0x6f,
    FIRST_OF_TWO_BYTES = 0xfe,
};

/* The ranges of opcodes that have an operand. */
static const struct {
    guint16 first;
    guint16 last;
    guint8 size;
} operands[] = {
    {0x0e, 0x13, 1},     {0x1f, 0x1f, 1},     {0x20, 0x20, 4},     {0x21, 0x21, 8},
    {0x22, 0x22, 4},     {0x23, 0x23, 8},     {0x27, 0x29, 4},     {0x2b, 0x37, 1},
    {0x38, 0x45, 4},     {0x6f, 0x75, 4},     {0x79, 0x79, 4},     {0x7b, 0x81, 4},
    {0x8c, 0x8d, 4},     {0x8f, 0x8f, 4},     {0xa3, 0xa5, 4},     {0xc2, 0xc2, 4},
    {0xc6, 0xc6, 4},     {0xd0, 0xd0, 4},     {0xdd, 0xdd, 4},     {0xde, 0xde, 1},
    {0xfe06, 0xfe07, 4}, {0xfe09, 0xfe0e, 2}, {0xfe12, 0xfe12, 1}, {0xfe15, 0xfe16, 4},
    {0xfe19, 0xfe19, 1}, {0xfe1c, 0xfe1c, 4},
};

static guint operand_size(guint32 opcode)
{
    for (gsize i = 0; i < G_N_ELEMENTS(operands) && operands[i].first <= opcode; i++) {
        if (opcode <= operands[i].last)
            return operands[i].size;
    }
    return 0;
}

Instruction il_instruction_at(ByteCursor code, gsize offset)
{
    ByteCursor start = bytes_from(code, offset);
    ByteCursor in = start;
    guint32 opcode = take_byte(&in);
    if (opcode == FIRST_OF_TWO_BYTES)
        opcode = opcode << 8 | take_byte(&in);
    guint32 operand = peek_le(in, 0, 4);
    /* The operand of a switch is the number of targets that follow it. */
    take_bytes(&in, operand_size(opcode) + (opcode == SWITCH ? 4 * (guint64)operand : 0));
    gboolean is_call = opcode == CALL || opcode == CALL_INDIRECT || opcode == CALL_VIRTUAL;
    return (Instruction){.size = in.malformed ? 0 : (gsize)(in.next - start.next),
                         .callee = is_call ? operand : 0};
}
