/* One part of the agent, such as a kind of event. Each is a row in features.c. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/coreclr/callbacks.h"
#include "format/trace/records.h"

typedef struct {
    EventSet events; /* it is on if any of these is asked for; with none, it always is */
    EventSet serves; /* in place of those, for one that only supports other features */
    bool needs_main_profiler;
    ClrFlags flags; /* `begin` can add more, with clr_change_flags */
    ProcessFlags traits;
    const Listener *listeners;

    /* Any of the rest may be NULL. */
    /* Why it cannot be had in this process, or NULL. `clr` is set. Its events then come from
     * EventPipe if that has them, and otherwise the user is told. */
    const char *(*obstacle)(const AgentOptions *options);
    /* The trace is open, and no listener has been called. Unless this is an attach, the runtime is
     * still initialising its profiler. `options` lasts. */
    void (*begin)(const AgentOptions *options);
    /* After an attach, once listeners are being called: learns what was there before. */
    void (*catch_up)(void);
    /* On the agent's thread, a few times a second and after rounds_wake; also for `ctl dump`, and
     * once more after `end`. This and the rest never run at the same time. */
    void (*do_round)(void);
    void (*follow_pause)(void);
    /* For `ctl heap`. Returns the reason for a failure. */
    const char *(*take_snapshot)(void);
    /* Before the trace is sealed, at exit or to detach. Listeners may still be running. */
    void (*end)(void);
    /* After a detach, once none is running: forgets the recording, since another may follow. */
    void (*release)(void);
} Feature;

/* In the order in which they begin, up to a NULL. They end in the same order. */
extern const Feature *const features[];
