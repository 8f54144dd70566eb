/* Threads of the agent's own. */
#pragma once

#include <stdbool.h>

/* Their names start with this. */
#define HELPER_THREAD_PREFIX "jitwick "

/* The thread is detached and takes none of the program's signals. `name` has at most 15 bytes. */
bool helper_thread_start(const char *name, void *(*run)(void *));
bool helper_thread_start_with(const char *name, void *(*run)(void *), void *argument);
