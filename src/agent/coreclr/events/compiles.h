/* Each compile, with its time, its size and its tier. */
#pragma once

#include <stdbool.h>

/* Follows compiles by the runtime's events from now on, and no longer as a profiler that watches
 * them. A compile that is under way on this thread would have no end. False if it is refused. */
bool compiles_stop_watching(void);
