#include "agent/core/os/output_file.h"

#include "agent/core/os/descriptor.h"
#include "agent/core/os/quiet_write.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_file_may_replace(const char *path, bool (*is_own_kind)(const char *start))
{
    struct stat old;
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode) || old.st_size == 0)
        return true;
    char start[256] = "";
    int fd = descriptor_open(path, O_RDONLY, 0);
    if (fd < 0)
        return false;
    bool is_own = read(fd, start, sizeof start - 1) > 0 && is_own_kind(start);
    close(fd);
    return is_own;
}

static bool write_and_close(int fd, const void *bytes, size_t size)
{
    if (fd < 0)
        return false;
    bool is_written = quiet_write(fd, bytes, size);
    return close(fd) == 0 && is_written;
}

/* With O_NONBLOCK, opening a pipe that nobody reads fails, and does not hold the program up. */
static int open_in_place(const char *path, int flags)
{
    int fd = descriptor_open(path, O_WRONLY | O_NONBLOCK | flags, 0);
    if (fd >= 0)
        fcntl(fd, F_SETFL, flags);
    return fd;
}

static bool replace_file(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    char target[PATH_MAX];
    char draft[PATH_MAX + 32];
    path = realpath(path, target) ? target : path;
    snprintf(draft, sizeof draft, "%s.%d.tmp", path, (int)getpid());
    unlink(draft);
    mode_t mode = old ? old->st_mode & 0777 : 0666;
    int fd = descriptor_open(draft, O_WRONLY | O_CREAT | O_EXCL, mode);
    /* An app is often given one file that it may write, in a folder that it may not. After any
     * other failure, such as a full disk, writing in place could lose the old file too. */
    if (fd < 0)
        return old && (errno == EACCES || errno == EPERM || errno == EROFS) &&
               write_and_close(open_in_place(path, bytes ? O_TRUNC : 0), bytes, size);
    if (old)
        fchmod(fd, mode); /* whatever the umask */
    bool is_done = write_and_close(fd, bytes, size) && (!bytes || rename(draft, path) == 0);
    int error = errno;
    unlink(draft);
    errno = error;
    return is_done;
}

const char *output_file_write(const char *path, const void *bytes, size_t size)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    bool is_done;
    if (!exists || S_ISREG(old.st_mode))
        is_done = replace_file(path, exists ? &old : NULL, bytes, size);
    else /* Closing a pipe would end its reader, so it is not tried. */
        is_done = (!bytes && S_ISFIFO(old.st_mode)) ||
                  write_and_close(open_in_place(path, O_APPEND), bytes, size);
    return is_done ? NULL : errno == ENXIO ? "nothing is reading it" : strerror(errno);
}
