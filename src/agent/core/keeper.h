/* A thread for what a signal handler or the holder of a lock must not do itself: wait for the disk,
 * or speak to the user. It sleeps until it is woken, or its time is up. */
#pragma once

#include <stdbool.h>

/* `chores` runs after each waking, and must cope with having nothing to do. */
bool keeper_start(void (*chores)(void));
/* Safe anywhere, in a signal handler too. It keeps errno. */
void keeper_wake(void);
/* Ten times a second, until this is called with false. */
void keeper_wake_regularly(bool is_regular);
/* Returns once the chores have run for the last time. The caller must hold no lock. */
void keeper_stop(void);
