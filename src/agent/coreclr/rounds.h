/* The agent's thread, which does what a callback or a signal handler must not. */
#pragma once

#include <stdbool.h>

/* Calls `do_round` a few times a second, until that returns false. */
bool rounds_start(bool (*do_round)(void));
/* Asks for a round at once. Safe in a signal handler. */
void rounds_wake(void);
