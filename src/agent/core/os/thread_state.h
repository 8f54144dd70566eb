/* What the kernel says of a thread of this process. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* It keeps errno. */
bool thread_is_gone(pid_t id);
