/* Reads the JSON of Android's simple-profile agent, and of ours. Dumps to a pipe or a log follow
 * one another with other text between; each has the counts since the start, so the last one is
 * read. */
#pragma once

#include "read/input.h"

gboolean counts_json_recognises(const guint8 *bytes, size_t size);
gboolean counts_json_read(const Input *input, GError **error);
