/* A file descriptor that the agent keeps in a process that knows nothing of it. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    int fd;
    struct stat identity;
} Descriptor;

/* Takes over `fd`. False, with errno set, if that is -1 or cannot be kept. */
bool descriptor_adopt(Descriptor *descriptor, int fd);
/* Daemons close every descriptor, and the number may then be one of the program's own files. */
bool descriptor_is_ours(const Descriptor *descriptor);
/* Hands each client of a listening socket to `serve`, until that returns false or the socket is
 * shut down. Returns false if the descriptor stopped being ours first. */
bool descriptor_accept_clients(const Descriptor *listener, bool (*serve)(int client));
