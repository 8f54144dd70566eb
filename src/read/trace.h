/* The reader of jitwick's own traces, finished or not. */
#pragma once

#include "format/trace.h"
#include "read/input.h"

gboolean trace_recognises(const guint8 *head, size_t size);
gboolean trace_read(const Input *input, GError **error);
