/* One recording of a .NET process by its profiler, from the choice of features to its end. */
#pragma once

#include "agent/core/options/options.h"
#include "format/nettrace/spool_name.h"

/* Of `events`, those that some feature gives; or only those that need the main profiler. */
EventSet recording_known_events(EventSet events, bool of_main_profiler);

/* Once `clr` is connected: whether features can give all its events. */
bool recording_can_give(const AgentOptions *options);
/* `clr` is connected. `stream` is the name that any EventPipe stream of this process will have.
 * Returns the events that are being recorded, which may be none. */
EventSet recording_begin(const AgentOptions *options, NettraceSpool stream);
/* After an attach, once the runtime calls back. */
void recording_catch_up(void);
bool recording_is_on(void);
/* As the runtime shuts down. */
void recording_end(void);
