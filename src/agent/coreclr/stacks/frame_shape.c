#include "agent/coreclr/stacks/frame_shape.h"

#include <string.h>

enum {
    WORD = 8,
    RBP = 5,

    UNWIND_PUSH = 0,
    UNWIND_ALLOCATE_LARGE = 1,
    UNWIND_ALLOCATE_SMALL = 2,
    UNWIND_SET_FP = 3,
    UNWIND_SAVE = 4,
    UNWIND_SAVE_FAR = 5,
    UNWIND_SAVE_XMM = 8,
    UNWIND_SAVE_XMM_FAR = 9,
    UNWIND_SET_FP_LARGE = 11,

    X86_REX_B = 0x41,
    X86_REX_W = 0x48,
    X86_POP = 0x58,
    X86_RETURN = 0xc3,
    X86_JUMP = 0xe9,
    X86_JUMP_SHORT = 0xeb,
    X86_INDIRECT = 0xff,
    X86_JUMP_BY_RIP = 0x25,
};

static size_t slots_of(unsigned operation, unsigned detail)
{
    switch (operation) {
    case UNWIND_ALLOCATE_LARGE:
        return detail ? 3 : 2;
    case UNWIND_SAVE:
    case UNWIND_SAVE_XMM:
        return 2;
    case UNWIND_SAVE_FAR:
    case UNWIND_SAVE_XMM_FAR:
    case UNWIND_SET_FP_LARGE:
        return 3;
    default:
        return 1;
    }
}

/* Undoes the steps of the prolog that have run by `offset`. They are listed last first. It sets
 * `is_by_fp` if the frame may since have grown, as by `stackalloc`. */
static bool undo_prolog(const uint8_t *info, size_t size, uintptr_t offset, FrameShape *shape)
{
    *shape = (FrameShape){.fp_offset = FP_IS_UNSAVED};
    if (size < 4 || (info[0] & 7) != 1 || size < 4 + 2 * (size_t)info[2])
        return false;
    const uint8_t *end = info + 4 + 2 * (size_t)info[2];
    for (const uint8_t *step = info + 4, *next; step < end; step = next) {
        unsigned operation = step[1] & 0xfU;
        unsigned detail = step[1] >> 4;
        if ((size_t)(end - step) < 2 * slots_of(operation, detail))
            return false;
        next = step + 2 * slots_of(operation, detail);
        if (step[0] > offset)
            continue;
        uint32_t operand = 0;
        memcpy(&operand, step + 2, (size_t)(next - step - 2));
        if (operation == UNWIND_PUSH && detail == RBP)
            shape->fp_offset = shape->return_offset;
        shape->is_by_fp |= operation == UNWIND_SET_FP || operation == UNWIND_SET_FP_LARGE;
        shape->return_offset += operation == UNWIND_PUSH             ? WORD
                                : operation == UNWIND_ALLOCATE_SMALL ? (detail + 1) * WORD
                                : operation != UNWIND_ALLOCATE_LARGE ? 0
                                : detail                             ? operand
                                                                     : operand * WORD;
    }
    return true;
}

/* rbp points at the first word that the method pushed. Code that replaces another on the stack
 * inherits that one's frame, which it describes as steps before its first instruction. */
static bool shape_by_fp(const uint8_t *info, size_t size, FrameShape *shape)
{
    FrameShape inherited;
    if (!undo_prolog(info, size, 0, &inherited))
        return false;
    *shape = (FrameShape){.return_offset = inherited.return_offset + WORD,
                          .fp_offset = inherited.return_offset,
                          .is_by_fp = true};
    return true;
}

/* A jump through a register stays in the method, as for a `switch`, unless it has REX.W. */
static bool leaves_method(const ManagedCode *code, uintptr_t pc, const uint8_t *at)
{
    int32_t distance;
    memcpy(&distance, at + 1, sizeof distance);
    if (at[0] == X86_JUMP || at[0] == X86_JUMP_SHORT) {
        uintptr_t target = pc + (uintptr_t)(at[0] == X86_JUMP ? 5 + (intptr_t)distance
                                                              : 2 + (intptr_t)(int8_t)at[1]);
        return target < code->begin || target >= code->end;
    }
    return at[0] == X86_RETURN || (at[0] == X86_INDIRECT && at[1] == X86_JUMP_BY_RIP) ||
           ((at[0] & 0xf8) == X86_REX_W && at[1] == X86_INDIRECT && (at[2] >> 3 & 7) == 4);
}

/* Only an epilog pops, and by then it has given back the rest of the frame. */
static bool shape_in_epilog(const ManagedCode *code, uintptr_t pc, const uint8_t *instructions,
                            FrameShape *shape)
{
    *shape = (FrameShape){.fp_offset = FP_IS_UNSAVED};
    for (const uint8_t *at = instructions; at + 2 <= instructions + FRAME_SHAPE_CODE_BYTES; at++) {
        if (*at == X86_POP + RBP)
            shape->fp_offset = shape->return_offset;
        at += *at == X86_REX_B;
        if ((*at & 0xf8) != X86_POP)
            break;
        shape->return_offset += WORD;
    }
    return shape->return_offset || leaves_method(code, pc, instructions);
}

bool frame_shape_at(const ManagedCode *code, uintptr_t pc, const uint8_t *info, size_t info_size,
                    const uint8_t instructions[FRAME_SHAPE_CODE_BYTES], FrameShape *shape)
{
    if (code_is_funclet(code))
        return shape_by_fp(info, info_size, shape);
    if (instructions && shape_in_epilog(code, pc, instructions, shape))
        return true;
    return undo_prolog(info, info_size, pc - code->begin, shape) &&
           (!shape->is_by_fp || shape_by_fp(info, info_size, shape));
}
