/* Ends the frames that an exception unwinds with no probe: those of methods that make tail calls.
 * The runtime never inlines such a method, so it reports each of their frames. */
#pragma once

#include "agent/coreclr/callbacks.h"
#include "agent/coreclr/calls/targets.h"

/* Before each compile of a timed method. `site` is NULL for one that is left alone. */
void tail_frames_note(ClrFunction function, const Site *site);
void tail_frames_release(void);

extern const Listener tail_frames_listeners[];
