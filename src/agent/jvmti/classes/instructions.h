/* Steps through a method's bytecode. It takes any bytes. */
#pragma once

#include "agent/jvmti/classes/opcodes.h"
#include "format/bytes.h"

typedef struct {
    uint32_t offset;
    uint32_t end;
    /* Loads and stores are given in their plain form: aload_2 and `wide aload` as OP_ALOAD. */
    uint8_t opcode;
    uint32_t local;      /* of a load or a store */
    ByteCursor operands; /* for a switch, what follows its padding */
} Instruction;

/* Replaces `instruction` by the one that starts at its `end`. False at the end of the code, and
 * at bytes that are no instruction. */
bool instruction_next(ByteCursor code, Instruction *instruction);

static inline bool instruction_is_store(const Instruction *instruction)
{
    return instruction->opcode >= OP_ISTORE && instruction->opcode <= OP_ASTORE;
}

static inline bool instruction_is_return(const Instruction *instruction)
{
    return instruction->opcode >= OP_IRETURN && instruction->opcode <= OP_RETURN;
}

/* Its one operand is the distance to its target. */
static inline bool instruction_is_jump(const Instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    return (opcode >= OP_IFEQ && opcode <= OP_JSR) || (opcode >= OP_IFNULL && opcode <= OP_JSR_W);
}

/* How many bytes follow the opcode of a switch at `offset`, to align its table. */
static inline uint32_t switch_padding(size_t offset)
{
    return 3 - offset % 4;
}
