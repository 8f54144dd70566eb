/* The syntax that the options of all agents share: NAME or NAME=VALUE, with commas between. */
#pragma once

#include "format/spelling.h"

#include <stdbool.h>
#include <stdint.h>

/* Cuts the next item off `*rest`, in place; NULL is left after the last. Double quotes or a
 * backslash protect a comma. */
char *option_next_item(char **rest);
/* `wanted` is what the value is called, in [] if it may be left out, or NULL if there is none. A
 * misfit is said. */
bool option_value_fits(const char *name, const char *wanted, const char *value);
void option_say_unknown(const Spelling *spelling);
/* A number and then exactly `unit`. */
bool option_read_number(const char *text, const char *unit, uint32_t least, uint32_t most,
                        uint32_t *number);
