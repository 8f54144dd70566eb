/* Whether the agent is recording. Once it has stopped, that recording is over. */
#pragma once

#include <stdbool.h>

void status_start(void);
bool status_is_recording(void);
void status_stop(void);
/* Stops, unless already stopped, and wakes the keeper to report it. `what` must last, and `error`
 * is an errno or 0. Safe under a lock and in a signal handler. */
void status_fail(const char *what, int error);

typedef struct {
    char text[160];
} FailureReason;

/* For the keeper's chores: true once for each failure, with the reason in words. */
bool status_take_failure(FailureReason *reason);
