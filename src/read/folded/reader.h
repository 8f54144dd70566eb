/* Reads folded stacks: on each line, frames from the outermost in with semicolons between them, a
 * space, and a number. The file has no times, and does not say what the numbers count. */
#pragma once

#include "read/input.h"

gboolean folded_recognises(const guint8 *bytes, size_t size);
gboolean folded_read(const Input *input, GError **error);
