#include "format/handover/inbox.h"

#include "format/handover/control.h"
#include "format/hash.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

InboxAddress inbox_address(uint64_t run, InboxKind kind)
{
    /* Anyone can list the names of sockets, and whoever knows the run's number can pass a file off
     * as one of its spools. So the name has only a hash of that number. */
    uint32_t name = (uint32_t)hash_bytes(&run, sizeof run, 0);
    InboxAddress inbox = {.address.sun_family = AF_UNIX};
    char *path = inbox.address.sun_path;
    size_t room = sizeof inbox.address.sun_path;
    int length = kind == INBOX_ABSTRACT
                     ? snprintf(path, room, "%cjitwick-inbox-%08" PRIx32, '\0', name)
                     : snprintf(path, room, "%s/inbox-%08" PRIx32, control_folder().path, name);
    inbox.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + (size_t)length);
    return inbox;
}

/* A spool holds the command line, so it goes only to this user or to root. */
int inbox_connect(uint64_t run)
{
    for (InboxKind kind = 0; kind < INBOX_KIND_COUNT; kind++) {
        InboxAddress inbox = inbox_address(run, kind);
        struct ucred peer;
        int fd = socket(AF_UNIX, INBOX_SOCKET_TYPE, 0);
        if (fd < 0)
            break;
        if (connect(fd, (struct sockaddr *)&inbox.address, inbox.size) == 0 &&
            getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
            (peer.uid == geteuid() || peer.uid == 0))
            return fd;
        close(fd);
    }
    return -1;
}

bool inbox_send(uint64_t run, const char *path, int fd)
{
    int recorder = inbox_connect(run);
    if (recorder < 0)
        return false;
    InboxAttachment attachment = {.header = {.cmsg_len = CMSG_LEN(sizeof fd),
                                             .cmsg_level = SOL_SOCKET,
                                             .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&attachment.header), &fd, sizeof fd);
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)path, strlen(path)},
                             .msg_iovlen = 1,
                             .msg_control = &attachment,
                             .msg_controllen = sizeof attachment};
    bool is_sent = sendmsg(recorder, &message, MSG_NOSIGNAL) >= 0;
    close(recorder);
    return is_sent;
}
