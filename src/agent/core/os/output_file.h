/* Writes a finished document to the path that the user gave for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False if the path names a file that is neither empty nor of the kind that is to be written.
 * `is_own_kind` gets its first bytes, with a zero after them. */
bool output_file_may_replace(const char *path, bool (*is_own_kind)(const char *start));
/* A file is replaced in one step, or in place if its folder may not be written. A pipe or a device
 * is appended to. With `bytes` NULL, it only tries whether it could. Returns the reason for a
 * failure, or NULL. */
const char *output_file_write(const char *path, const void *bytes, size_t size);
