#include "format/inbox.h"

#include "format/control.h"
#include "format/hash.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

InboxAddress inbox_address(uint64_t run, InboxKind kind)
{
    /* Anyone can list sockets, and the run's number is what makes a spool count as one of its own.
     */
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
