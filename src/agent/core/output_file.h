/* Writes a finished document to the path that the user gave for it. */
#pragma once

#include <stddef.h>

/* A file is replaced in one step, or in place if its folder may not be written. A pipe or a device
 * is appended to. With `bytes` NULL, it only tries whether it could. Returns the reason for a
 * failure, or NULL. */
const char *output_file_write(const char *path, const void *bytes, size_t size);
