/* Reads the flight recordings of the JDK and of async-profiler. docs/jfr.md has the rules. */
#pragma once

#include "read/input.h"

gboolean jfr_recognises(const guint8 *bytes, size_t size);
gboolean jfr_read(const Input *input, GError **error);
