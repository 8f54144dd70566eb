/* What the kernel says of another process. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* The last number on that line of /proc/PID/status, or 0. */
guint64 process_status_number(pid_t pid, const char *key, guint base);
