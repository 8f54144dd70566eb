#include "agent/core/handover.h"

#include "agent/core/descriptor.h"
#include "format/inbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int create_in(const char *folder, const char *prefix, const char *suffix, char *path)
{
    snprintf(path, PATH_MAX, "%s/%sXXXXXX%s", folder, prefix, suffix);
    descriptors_fill_standard();
    int fd = mkostemps(path, (int)strlen(suffix), O_CLOEXEC);
    descriptors_free_standard();
    return fd;
}

int handover_create(SpoolPlace *place, const char *folder, const char *prefix, const char *suffix)
{
    /* A clean build has removed it, or the recorder has, if the command has already ended. */
    mkdir(folder, 0777);
    place->obstacle = 0;
    int fd = create_in(folder, prefix, suffix, place->path);
    int cause = errno;
    /* A full disk is not passed on to another. */
    if (fd >= 0 || cause == ENOSPC || cause == EDQUOT)
        return fd;
    const char *const others[] = {getenv("TMPDIR"), "/tmp"};
    char other[PATH_MAX];
    for (size_t i = 0; fd < 0 && i < sizeof others / sizeof *others; i++)
        fd = others[i] && *others[i] ? create_in(others[i], prefix, suffix, other) : -1;
    if (fd >= 0) {
        unlink(other);
        place->obstacle = cause;
        snprintf(place->path, sizeof place->path, "%s%s", folder, strrchr(other, '/'));
    }
    errno = cause;
    return fd;
}

/* A spool holds the command line, so it goes only to this user or to root. */
static int connect_to_recorder(uint64_t run)
{
    for (InboxKind kind = 0; kind < INBOX_KIND_COUNT; kind++) {
        InboxAddress inbox = inbox_address(run, kind);
        struct ucred peer;
        int fd = descriptor_socket(AF_UNIX, INBOX_SOCKET_TYPE);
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

bool handover_send(const SpoolPlace *place, int fd, uint64_t run)
{
    int recorder = connect_to_recorder(run);
    if (recorder < 0)
        return !place->obstacle;
    InboxAttachment attachment = {.header = {.cmsg_len = CMSG_LEN(sizeof fd),
                                             .cmsg_level = SOL_SOCKET,
                                             .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&attachment.header), &fd, sizeof fd);
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)place->path, strlen(place->path)},
                             .msg_iovlen = 1,
                             .msg_control = &attachment,
                             .msg_controllen = sizeof attachment};
    bool is_sent = sendmsg(recorder, &message, MSG_NOSIGNAL) >= 0;
    close(recorder);
    return is_sent || !place->obstacle;
}

bool handover_recorder_listens(uint64_t run)
{
    int recorder = connect_to_recorder(run);
    if (recorder >= 0)
        close(recorder);
    return recorder >= 0;
}
