/* Finds the threads that no event of the runtime announces: its own workers, and all that were
 * running before an attach. None of them is disturbed. */
#pragma once

#include <stdbool.h>

/* Adopts each unknown thread that is wanted by its name, and lets go of those that have ended. */
void adoption_scan(bool (*wants)(const char *name));
