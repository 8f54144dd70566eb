/* The native libraries of the process. Not for signal handlers, nor under a lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool modules_contain(const void *address);
/* Writes a record for each library that is new since the last call, so that the tool can name
 * native addresses, and tells the unwinder. With nothing new it costs almost nothing. */
void modules_note_new(void);
/* Native code can load a library with no event from the runtime. So while samples are taken, their
 * handler calls the first of these, which now and then wakes the keeper to call the second. */
void modules_ask_for_look(uint64_t now_ns);
void modules_look_if_asked(void);
/* So that the next recording notes them all. */
void modules_release(void);
