#include "agent/core/os/quiet_write.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

bool quiet_write(int fd, const void *bytes, size_t size)
{
    sigset_t fatal;
    sigset_t saved;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &saved);
    int error = 0;
    for (size_t done = 0; done < size && !error;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            error = errno;
    }
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    errno = error;
    return !error;
}
