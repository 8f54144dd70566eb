#include "agent/core/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/socket.h>
#include <unistd.h>

bool descriptor_adopt(Descriptor *descriptor, int fd)
{
    descriptor->fd = fd;
    /* If the program was started with stdout closed, its output must not come to us. */
    if (fd >= 0 && fd <= STDERR_FILENO) {
        descriptor->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(fd);
    }
    return descriptor->fd >= 0 && fstat(descriptor->fd, &descriptor->identity) == 0;
}

bool descriptor_is_ours(const Descriptor *descriptor)
{
    struct stat now;
    return fstat(descriptor->fd, &now) == 0 && now.st_dev == descriptor->identity.st_dev &&
           now.st_ino == descriptor->identity.st_ino;
}

bool descriptor_accept_clients(const Descriptor *listener, bool (*serve)(int client))
{
    while (descriptor_is_ours(listener)) {
        int client = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
        if (client < 0 && errno == EINVAL)
            return true;
        if (client < 0) {
            sleep(1); /* the program may have used up its descriptors for now */
            continue;
        }
        bool goes_on = serve(client);
        close(client);
        if (!goes_on)
            return true;
    }
    return false;
}
