/* Has the runtime trace itself with EventPipe, in a session of its own, so that the user's sessions
 * and settings stay theirs. The diagnostic server is up by the time that a profiler loads. */
#pragma once

#include "format/nettrace/spool_name.h"

/* Once. With no events in its settings, it only leaves a sign that .NET ran. `folder` must last. If
 * it cannot record, it says why, and the program runs on. */
void stream_start(NettraceSpool name, const char *folder);
bool stream_was_started(void);
