/* Calls into Mono from a thread that is not Mono's. That is safe only while the runtime is up. */
#pragma once

#include <stdbool.h>

void outside_call_allow(void);
/* Waits for a call that is under way. */
void outside_call_forbid(void);
/* Runs `function` attached, one call at a time. False if it failed, or could not be run. */
bool outside_call(bool (*function)(void));
