/* Walks outwards from a frame that is making a call, and so is complete. */
#pragma once

#include "agent/jvmti/hotspot/code.h"
#include "agent/jvmti/walker/walk.h"

/* True only if every frame is sound, up to the thread's first or until the walk is full. That makes
 * it the test of a guess: one that fails leaves the walk as it was. */
bool callers_walk(Walk *walk, Frame frame);

/* The frame that an anchor points to: HotSpot's note of where a thread left Java. Its sp is 0 if
 * there is none. */
Frame callers_frame_of_anchor(const Walk *walk, uintptr_t anchor);
/* Where the call before a return address goes; 0 unless it is a direct one in generated code. */
uintptr_t callers_target_of_call(uintptr_t pc);
