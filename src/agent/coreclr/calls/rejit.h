/* Gives methods their probes after an attach, by having the runtime compile them and those that
 * inlined them again, and gives them their old code back afterwards. */
#pragma once

#include <stdbool.h>

/* False if the runtime does not allow it. */
bool rejit_is_allowed(void);
void rejit_begin(void);
void rejit_catch_up(void);
/* Once no listener is running. */
void rejit_restore(void);
