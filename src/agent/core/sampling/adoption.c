#include "agent/core/sampling/adoption.h"

#include "agent/core/os/descriptor.h"
#include "agent/core/os/helper_thread.h"
#include "agent/core/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void consider(pid_t id, bool (*wants)(const char *name))
{
    char text[64];
    snprintf(text, sizeof text, "/proc/self/task/%d/comm", (int)id);
    int fd = descriptor_open(text, O_RDONLY, 0);
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text);
    if (fd >= 0)
        close(fd);
    if (length <= 0)
        return;
    text[length - 1] = '\0'; /* in place of the line end */
    if (strncmp(text, HELPER_THREAD_PREFIX, strlen(HELPER_THREAD_PREFIX)) != 0 && wants(text))
        thread_adopt(id, text);
}

void adoption_scan(bool (*wants)(const char *name))
{
    threads_reap();
    descriptors_fill_standard();
    DIR *tasks = opendir("/proc/self/task");
    descriptors_free_standard();
    if (!tasks)
        return;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0 && !thread_is_known(id))
            consider(id, wants);
    }
    closedir(tasks);
}
