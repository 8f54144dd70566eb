/* File descriptors that the agent opens in a process that knows nothing of them.
 *
 * A program may be started with stdin, stdout or stderr closed, and the kernel gives out the lowest
 * free number. If that were ours even for a moment, the program could take our file for its
 * console. So every descriptor is opened through this file. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    int fd;
    struct stat identity;
} Descriptor;

/* These are open(2) with O_CLOEXEC and O_NOCTTY, and socket(2). Do not call them under the agent's
 * lock. */
int descriptor_open(const char *path, int flags, mode_t mode);
int descriptor_socket(int domain, int type);
/* Put these around any other call that makes a descriptor. In between, the free numbers below 3 are
 * taken by fillers, on which reads and writes fail just as on a closed descriptor. Both keep errno.
 */
void descriptors_fill_standard(void);
void descriptors_free_standard(void);
/* Gives the calling thread a table of its own, with none of the program's descriptors in it. It is
 * for a thread that opens files all the time, and that never touches the spool or stderr. */
void descriptors_go_private(void);

/* Takes over `fd`. False, with errno set, if that is -1 or cannot be kept. */
bool descriptor_adopt(Descriptor *descriptor, int fd);
/* Daemons close every descriptor, and the number may then be one of the program's own files. */
bool descriptor_is_ours(const Descriptor *descriptor);
/* Hands each client of a listening socket to `serve`, until that returns false or the socket is
 * shut down. Returns false if the descriptor stopped being ours first. */
bool descriptor_accept_clients(const Descriptor *listener, bool (*serve)(int client));
