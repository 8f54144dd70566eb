/* Finds the way out of the innermost generated code. A signal can stop that at any instruction: in
 * a frame that is half built or half gone, or in a stub that has none. So the few places where the
 * caller can be are tried in turn, likeliest first, and callers_walk is the judge. */
#pragma once

#include "agent/jvmti/walker/walk.h"

/* The registers that carry a call between interpreted and compiled code; 0 where not known. */
typedef struct {
    uintptr_t rax; /* the return address, while the stack is rearranged */
    uintptr_t rbx; /* the callee on the way in; the caller's sp on the way out */
    uintptr_t r13; /* the caller's sp on the way in; then the bytecode; then the return address */
} CallRegisters;

/* If it fails, the walk is as it was. */
bool top_frame_walk(Walk *walk, Frame top, CallRegisters registers);
