/* Whether the agent is recording. Once it has stopped, that recording is over. */
#pragma once

#include <stdbool.h>

/* `on_failure` is called once, under the agent's lock, with the reason. */
void status_start(void (*on_failure)(const char *reason));
bool status_is_recording(void);
void status_stop(void);
/* Stops, and reports `what` with the text of errno `error` (0 for none), unless already stopped. */
void status_fail(const char *what, int error);
