/* The life of a recording, from opening the trace to the end of the process. */
#pragma once

#include "agent/core/control.h"
#include "agent/core/options/options.h"
#include "format/trace/records.h"

typedef struct {
    const char *name;
    const char *version;
    ProcessFlags flags;
    /* How an argument ends that `record` adds, and that the trace is to leave out; or NULL. */
    const char *added_argument;
} RuntimeFacts;

/* False if nothing can be recorded; the user has then been told. `options` must last. */
bool session_start(const AgentOptions *options, const RuntimeFacts *runtime);
/* Starts the pause, if the options ask for one, and the control endpoint. */
void session_accept_control(const ControlHooks *hooks);
/* Stops recording and seals the trace. Other threads may still be running. Acts only once. */
void session_finish(Ending ending);
/* After that, once no thread writes: gives everything back, so that another session can start. */
void session_release(void);
/* False if the `jitwick` that gathers this recording has gone. */
bool session_recorder_lives(void);
