/* One request to another process, over a Unix socket of its own. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* -1, with errno set, unless it is `owner` that listens there: anyone can make a file in /tmp. */
int local_socket_connect(const char *path, pid_t owner);
/* Closes `fd`. The reply is all that came before the other side closed; it may be empty. */
char *local_socket_exchange(int fd, const char *request, size_t size);
