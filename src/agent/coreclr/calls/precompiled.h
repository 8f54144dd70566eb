/* Keeps the runtime from using ReadyToRun code that would stand in for a rewritten method, or that
 * has one inlined in it. */
#pragma once

#include "agent/coreclr/calls/targets.h"

/* As each target is added. */
void precompiled_note(const Target *target);
/* `target` is the method's own, or NULL. */
bool precompiled_is_usable(const Target *target);
