/* Takes out of a stack the native frames that tell a reader nothing. */
#pragma once

#include "model/events.h"

/* `frames` has MethodIds, innermost first, and `places` a FramePlace for each. The innermost frame
 * always stays, since the time is its own. */
void native_frames_trim(const Symbols *symbols, GArray *frames, GArray *places);
