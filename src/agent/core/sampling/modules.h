/* The native libraries of the process. Not for signal handlers, nor under a lock. */
#pragma once

#include <stdbool.h>

bool modules_contain(const void *address);
/* Writes a record for each library that is new since the last call, so that the tool can name
 * native addresses, and tells the unwinder. With nothing new it costs almost nothing. */
void modules_note_new(void);
/* So that the next recording notes them all. */
void modules_release(void);
