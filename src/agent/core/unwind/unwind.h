/* Walks native stacks one frame at a time, by the libraries' own unwind tables (.eh_frame).
 *
 * All of it is safe in a signal handler: it takes no lock, allocates nothing and keeps errno. It
 * reads nothing of the program but the stack within the given bounds, so it cannot fault, whatever
 * that holds. It knows the libraries as of the last modules_note_new(). On processors other than
 * x86-64 and AArch64, every step fails. */
#pragma once

#include "agent/core/unwind/stack_bounds.h"

#include <stdbool.h>
#include <stdint.h>

/* To go on from a frame that a runtime has found, fill in `pc`, `sp` and `fp`, and leave the rest
 * zero. */
typedef struct {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp; /* rbp or x29, whether or not the code uses it as a frame pointer */
    uintptr_t lr; /* x30; 0 unless the frame was interrupted */
    uintptr_t bx; /* rbx, by which the dynamic linker's frames are found; 0 if not known */
    /* A signal stopped this frame at `pc`. Otherwise `pc` is a return address. */
    bool is_interrupted;
    bool is_sp_guessed;  /* on AArch64, after a step by the frame pointer */
    const void *context; /* the ucontext_t with its other registers, or NULL */
} NativeFrame;

typedef enum {
    UNWIND_BY_TABLE,
    /* No table covers the address, so `fp` was taken for a frame pointer. That is a guess, which
     * skips the caller of a function that has not set up its frame. */
    UNWIND_BY_FRAME_POINTER,
    UNWIND_AT_END, /* the table says that this is the thread's outermost frame */
    UNWIND_FAILED,
} UnwindStep;

/* From the third argument of a signal handler. */
NativeFrame unwind_frame_of(const void *context);

/* Replaces the frame with its caller's; with the last two results, leaves it as it was. The
 * caller's `sp` is higher, or equal if the frame was interrupted, so every walk ends. */
UnwindStep unwind_step(NativeFrame *frame, StackBounds stack);

/* Whether the address is in the code of the program, of a library or of the vDSO. */
bool unwind_is_native(uintptr_t address);

/* The address to record for a frame. A return address may be the first byte of the next function,
 * so this is one less. */
static inline uintptr_t unwind_address_in(const NativeFrame *frame)
{
    return frame->pc - !frame->is_interrupted;
}
