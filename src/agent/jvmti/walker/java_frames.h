/* The Java methods that one frame stands for, whether it is on a stack or frozen in the heap. */
#pragma once

#include "agent/jvmti/hotspot/code.h"
#include "agent/jvmti/walker/walk.h"

/* The words of an interpreted frame, from its fp. */
enum {
    SLOT_RETURN = 1,
    SLOT_CALLERS_FP = 0,
    SLOT_CALLERS_SP = -1,
    SLOT_SP_AT_CALL = -2, /* 0 unless it is calling a Java method */
    SLOT_METHOD = -3,
};

intptr_t java_frames_slot_of_locals(void);
/* The last of those that every interpreted frame has. */
intptr_t java_frames_lowest_slot(void);

/* False if no interpreted frame is there. `bytecode` is where the method is now, if a register may
 * know better than the frame; or 0. */
bool java_frames_add_interpreted(Walk *walk, uintptr_t fp, uintptr_t bytecode);
/* A stub adds none. */
void java_frames_add_blob(Walk *walk, const Blob *blob, uintptr_t pc);
