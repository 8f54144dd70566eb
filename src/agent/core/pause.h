/* Whether events are being left out for now, on request. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool pause_is_on(void);
/* Notes the change in the trace. False if there was none. */
bool pause_set(bool on);
/* When the last pause ended. */
uint64_t pause_end_ns(void);
