#include "format/handover/control.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A socket refuses clients between being made and being listened on. */
    SETTLING_SECONDS = 2
};

ControlFolder control_folder(void)
{
    ControlFolder folder;
    snprintf(folder.path, sizeof folder.path, CONTROL_FOLDER_FORMAT, (unsigned)geteuid());
    return folder;
}

/* The process id in a name proves nothing alone: it may be that of another PID namespace. */
static bool is_abandoned(const char *name, const struct sockaddr_un *address)
{
    long pid = strtol(name, NULL, 10);
    struct stat status;
    if ((pid > 0 && (kill((pid_t)pid, 0) == 0 || errno != ESRCH)) ||
        lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode) ||
        status.st_mtime > time(NULL) - SETTLING_SECONDS)
        return false;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    bool is_refused = connect(fd, (const struct sockaddr *)address, sizeof *address) != 0 &&
                      errno == ECONNREFUSED;
    close(fd);
    return is_refused;
}

static void remove_abandoned_sockets(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        snprintf(address.sun_path, sizeof address.sun_path, "%s/%.64s", folder, entry->d_name);
        if (is_abandoned(entry->d_name, &address))
            unlink(address.sun_path);
    }
    closedir(listing);
}

int control_folder_prepare(void)
{
    ControlFolder folder = control_folder();
    struct stat status;
    if ((mkdir(folder.path, 0700) != 0 && errno != EEXIST) || lstat(folder.path, &status) != 0)
        return errno;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077))
        return EPERM;
    remove_abandoned_sockets(folder.path);
    return 0;
}
