/* The functions that rewritten methods call, and the table that tells which method is calling.
 *
 * While a probe runs, the runtime takes its thread to be in managed code, so a collection waits for
 * it. A probe must therefore never call the runtime, nor wait for a thread that may. */
#pragma once

#include "agent/coreclr/calls/il/rewrite.h"
#include "agent/coreclr/names/metadata.h"

/* What a probe needs to name its method, at the first call. */
typedef struct {
    Metadata *metadata;
    uint32_t image;
    uint32_t token;
} ProbedMethod;

/* False, with the recording stopped, if there is no memory. */
bool probes_begin(bool times_calls);
void probes_follow_pause(void);
/* Probes do nothing from now on. */
void probes_end(void);
/* Once none is running: frees every index. */
void probes_release(void);

/* One thread at a time may call these two. An index is never 0, which means that all are in use. */
uint32_t probes_add(ProbedMethod method);
/* For the same method in an assembly that has been loaded again. */
void probes_move(uint32_t index, ProbedMethod method);

/* All but the tokens. */
IlProbes probes_for(uint32_t index, ProbeLayout layout);
/* Ends the calling thread's innermost frame, if it is of that method. */
void probes_leave_if_innermost(uint32_t index);
/* Until the matching end, time belongs to TRACE_FRAME_COMPILER or TRACE_FRAME_PROFILER. They do
 * nothing on a thread that is in no timed call. */
void probes_begin_aside(uint32_t frame);
void probes_end_aside(uint32_t frame);
