/* The places that a finished profile can go. Each says what happened. */
#pragma once

#include "agent/mono/aot/collection.h"
#include "agent/mono/aot/settings.h"

/* To a file, which is replaced atomically; or a |command or #descriptor. */
void deliver_to_output(const EncodedProfile *profile, const char *output);
/* On a thread that is attached. False if the method is missing, is of the wrong kind, or throws. */
bool deliver_to_method(const EncodedProfile *profile, const AotSettings *settings);
