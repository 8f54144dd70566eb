/* Moves counts into the trace, where they outlive the VM. One thread at a time may call these. */
#pragma once

#include <stdbool.h>

/* What was counted before this is left out. */
void gathering_begin(void);
void gathering_step(void);
/* For timed calls, which need only the part of a step that lists what is not exact. */
void gathering_list_inexact(void);
/* A step, after which counts are left out if the recording is paused. */
void gathering_follow_pause(void);
/* A step, and a record that start-up ended with it. */
void gathering_mark_startup(void);
