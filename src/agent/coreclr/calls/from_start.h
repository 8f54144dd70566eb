/* Gives methods their probes in a process that is recorded from its start, by replacing their IL
 * before it is compiled. */
#pragma once

#include <stdbool.h>

void from_start_begin(bool times_calls);
