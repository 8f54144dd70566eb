/* Gives methods their probes after an attach, by having the runtime compile them and those that
 * inlined them again, and gives them their old code back afterwards. */
#pragma once

/* Why it cannot be done in this process, or NULL. */
const char *rejit_obstacle(void);
void rejit_begin(void);
void rejit_catch_up(void);
/* Once no listener is running. */
void rejit_restore(void);
