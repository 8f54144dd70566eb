#include "agent/core/trace/target.h"

#include "agent/core/os/descriptor.h"
#include "agent/core/os/message.h"
#include "format/trace/container.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

static struct {
    Descriptor file;
    char path[PATH_MAX]; /* with links followed */
} old = {.file.fd = -1};

static bool is_empty_or_a_trace(int fd)
{
    char head[sizeof TRACE_MAGIC - 1];
    /* A device or a pipe has no size and so passes here. The caller refuses those. */
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_size == 0)
        return true;
    ssize_t size = pread(fd, head, sizeof head, 0);
    return size == sizeof head && memcmp(head, TRACE_MAGIC, sizeof head) == 0;
}

/* If the old file cannot be unlinked, as in an app that may write only that one file, it is written
 * over. */
static int set_old_aside(int fd, const char *path)
{
    Descriptor file;
    if (!descriptor_adopt(&file, fd) || !S_ISREG(file.identity.st_mode))
        return fd;
    mode_t mode = file.identity.st_mode & TRACE_FILE_MODE;
    if (file.identity.st_size == 0 || !realpath(path, old.path) || unlink(old.path) != 0) {
        fchmod(fd, mode);
        return fd;
    }
    old.file = file;
    return descriptor_open(old.path, O_RDWR | O_CREAT | O_EXCL, mode);
}

/* `obstacle` is set if the name is taken. */
static int open_unless_taken(const char *path, bool replaces_anything, const char **obstacle)
{
    /* Not truncated on opening: it may be another process's live trace. */
    int fd = descriptor_open(path, O_RDWR | O_CREAT | O_NONBLOCK, TRACE_FILE_MODE);
    if (fd < 0)
        return -1;
    if (!trace_file_lock(fd))
        *obstacle = "is being written by another process";
    else if (!replaces_anything && !is_empty_or_a_trace(fd))
        *obstacle = "is not a trace, and only output=-FILE replaces it";
    else
        return set_old_aside(fd, path);
    close(fd);
    errno = EEXIST;
    return -1;
}

int trace_target_open(const AgentOptions *options, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s", options->output) >= PATH_MAX - 16) {
        errno = ENAMETOOLONG;
        return -1;
    }
    const char *obstacle = NULL;
    int fd = open_unless_taken(path, options->replaces_anything, &obstacle);
    if (!obstacle)
        return fd;
    snprintf(path, PATH_MAX, "%s.%d", options->output, (int)getpid());
    agent_say("%s %s; recording to %s", options->output, obstacle, path);
    return open_unless_taken(path, false, &obstacle);
}

bool trace_target_drop_old(void)
{
    bool is_held = old.file.fd >= 0 && descriptor_is_ours(&old.file);
    if (is_held)
        close(old.file.fd);
    old.file.fd = -1;
    return is_held;
}

bool trace_target_restore_old(void)
{
    if (old.file.fd < 0 || !descriptor_is_ours(&old.file))
        return false;
    const struct stat *was = &old.file.identity;
    unlink(old.path);
    int fd = descriptor_open(old.path, O_WRONLY | O_CREAT | O_EXCL, was->st_mode & 0777);
    off_t copied = 0;
    while (fd >= 0 && sendfile(fd, old.file.fd, &copied, (size_t)(was->st_size - copied)) > 0)
        continue;
    if (copied == was->st_size) {
        futimens(fd, (struct timespec[]){was->st_atim, was->st_mtim});
        agent_say("nothing was recorded, so %s is the same as before", old.path);
    } else {
        agent_say("cannot put the old %s back: %s", old.path, strerror(errno));
    }
    if (fd >= 0)
        close(fd);
    return trace_target_drop_old();
}
