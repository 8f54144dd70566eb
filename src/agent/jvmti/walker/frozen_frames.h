/* The outer frames of a running virtual thread. A yield moves all its frames into chunks in the
 * heap, and they come back a few at a time: the outermost one on the stack returns to a barrier,
 * which fetches more. */
#pragma once

#include "agent/jvmti/walker/walk.h"

/* Whether a return address is the barrier. */
bool frozen_frames_are_behind(uintptr_t pc);
/* Adds them, and moves from the barrier to the carrier thread's innermost frame. */
bool frozen_frames_walk(Walk *walk, Frame *frame);
