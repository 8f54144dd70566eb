/* The inbox: Unix sockets on which a recorder takes the descriptor of each new spool. A spool that
 * the recorder holds open cannot be lost to a build that cleans the trace's folder.
 *
 * An agent connects, sends one message with the spool's path and its descriptor, and closes. The
 * kernel queues that, so the agent never waits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The recorder listens at both kinds of address, since each reaches processes that the other
 * cannot. */
typedef enum {
    INBOX_ABSTRACT, /* for other users, and processes with a /tmp of their own */
    INBOX_IN_TMP,   /* for processes with a network of their own */
    INBOX_KIND_COUNT,
} InboxKind;

typedef struct {
    struct sockaddr_un address;
    socklen_t size;
} InboxAddress;

#define INBOX_SOCKET_TYPE (SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC)

InboxAddress inbox_address(uint64_t run, InboxKind kind);
/* -1 if no recorder of that run listens. */
int inbox_connect(uint64_t run);
bool inbox_send(uint64_t run, const char *path, int fd);

/* The control part of a message that carries one descriptor. */
typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} InboxAttachment;
