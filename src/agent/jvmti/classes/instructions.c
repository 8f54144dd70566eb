#include "agent/jvmti/classes/instructions.h"

/* The bytes of operands, by opcode, 16 to a line. Those of a switch and of `wide` vary. */
static const char operand_sizes[] = "0000000000000000"
                                    "1212211111000000"
                                    "0000000000000000"
                                    "0000001111100000"
                                    "0000000000000000"
                                    "0000000000000000"
                                    "0000000000000000"
                                    "0000000000000000"
                                    "0000200000000000"
                                    "0000000002222222"
                                    "2222222221000000"
                                    "0022222224421200"
                                    "2200032244";

static ByteCursor take_switch(ByteCursor *in, const Instruction *instruction)
{
    take_bytes(in, switch_padding(instruction->offset));
    ByteCursor head = bytes_from(*in, 4); /* past the default */
    int64_t first = (int32_t)take_be(&head, 4);
    bool is_table = instruction->opcode == OP_TABLESWITCH;
    int64_t cases = is_table ? (int32_t)take_be(&head, 4) - first + 1 : first;
    bytes_require(in, cases >= 0);
    return take_bytes(in, is_table ? 12 + 4 * (uint64_t)cases : 8 + 8 * (uint64_t)cases);
}

/* The short forms come in fours, one for each of the first locals, in the order of the plain. */
static void find_local(Instruction *instruction, bool is_wide)
{
    uint8_t opcode = instruction->opcode;
    ByteCursor operands = instruction->operands;
    if (opcode >= OP_ILOAD_0 && opcode <= OP_ALOAD_3) {
        instruction->opcode = (uint8_t)(OP_ILOAD + (opcode - OP_ILOAD_0) / 4);
        instruction->local = (uint32_t)(opcode - OP_ILOAD_0) % 4;
    } else if (opcode >= OP_ISTORE_0 && opcode <= OP_ASTORE_3) {
        instruction->opcode = (uint8_t)(OP_ISTORE + (opcode - OP_ISTORE_0) / 4);
        instruction->local = (uint32_t)(opcode - OP_ISTORE_0) % 4;
    } else {
        instruction->local = take_be(&operands, is_wide ? 2 : 1);
    }
}

bool instruction_next(ByteCursor code, Instruction *instruction)
{
    ByteCursor in = bytes_from(code, instruction->end);
    Instruction next = {.offset = instruction->end, .opcode = take_byte(&in)};
    bool is_wide = next.opcode == OP_WIDE;
    if (is_wide) {
        next.opcode = take_byte(&in);
        bytes_require(&in, (next.opcode >= OP_ILOAD && next.opcode <= OP_ALOAD) ||
                               instruction_is_store(&next) || next.opcode == OP_IINC ||
                               next.opcode == OP_RET);
    }
    if (!bytes_require(&in, next.opcode < sizeof operand_sizes - 1))
        return false;
    next.operands = next.opcode == OP_TABLESWITCH || next.opcode == OP_LOOKUPSWITCH
                        ? take_switch(&in, &next)
                        : take_bytes(&in, (uint64_t)(operand_sizes[next.opcode] - '0') << is_wide);
    if (in.malformed)
        return false;
    next.end = (uint32_t)(in.next - code.next);
    find_local(&next, is_wide);
    *instruction = next;
    return true;
}
