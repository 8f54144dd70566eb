/* Writes to a descriptor that the user chose, and that may be a closed pipe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Writes everything, or fails with errno set. A closed pipe or a limit on file size raises no
 * signal, which would end the program. */
bool quiet_write(int fd, const void *bytes, size_t size);
