/* Reads the .mlpd files of Mono's stock log profiler. docs/mlpd.md says what they can and cannot
 * tell. */
#pragma once

#include "read/input.h"

gboolean mlpd_recognises(const guint8 *bytes, size_t size);
gboolean mlpd_read(const Input *input, GError **error);
