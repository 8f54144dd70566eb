#include "launch/control.h"

#include "format/control.h"
#include "launch/dotnet_snapshots.h"
#include "launch/local_socket.h"
#include "launch/process_status.h"
#include "model/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    START_WAIT_US = 1000000,
    RETRY_US = 50000,
};

/* NULL, with errno set, if there is no such process. */
static char *endpoint_of(pid_t pid)
{
    g_autofree char *process = g_strdup_printf("/proc/%d", (int)pid);
    struct stat status;
    /* Through its own root, because a service may have a private /tmp. */
    return stat(process, &status) == 0 ? g_strdup_printf("%s/root" CONTROL_FOLDER_FORMAT "/%d",
                                                         process, (unsigned)status.st_uid, (int)pid)
                                       : NULL;
}

static gboolean has_endpoint(pid_t pid)
{
    g_autofree char *path = endpoint_of(pid);
    return path && access(path, F_OK) == 0;
}

static void find_descendants(pid_t ancestor, GArray *found)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid <= 0 || !(has_endpoint(pid) || dotnet_is_recorded(pid)))
            continue;
        pid_t above = pid;
        while (above > 0 && above != ancestor)
            above = (pid_t)process_status_number(above, "PPid", 10);
        if (above == ancestor)
            g_array_append_val(found, pid);
    }
}

GArray *control_find(pid_t pid, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (int waited_us = 0; waited_us <= START_WAIT_US; waited_us += RETRY_US) {
        g_autofree char *path = endpoint_of(pid);
        if (!path) {
            fail(error, "there is no process %d", (int)pid);
            return NULL;
        }
        if (dotnet_runs_in(pid) || access(path, F_OK) == 0) {
            g_array_append_val(found, pid);
        } else if (errno == EACCES) {
            fail(error, "process %d: permission denied; only its owner can control it", (int)pid);
            return NULL;
        } else {
            find_descendants(pid, found);
        }
        if (found->len > 0)
            return g_steal_pointer(&found);
        g_usleep(RETRY_US);
    }
    fail(error,
         "neither process %d nor any under it is being recorded, or its agent could not make a "
         "socket in a folder of its own in /tmp",
         (int)pid);
    return NULL;
}

char *control_send(pid_t pid, const char *request, GError **error)
{
    if (!has_endpoint(pid) && dotnet_runs_in(pid)) {
        if (g_str_equal(request, "heap"))
            return dotnet_take_snapshot(pid, error);
        fail(error, "process %d runs .NET, which takes only the request `heap`", (int)pid);
        return NULL;
    }
    g_autofree char *path = endpoint_of(pid);
    g_autofree char *line = g_strconcat(request, "\n", NULL);
    int fd = path ? local_socket_connect(path, pid) : -1;
    const char *cause = fd >= 0 ? NULL : g_strerror(errno);
    g_autofree char *reply = fd >= 0 ? local_socket_exchange(fd, line, strlen(line)) : g_strdup("");
    const char *text = g_strchomp(reply);
    if (g_str_has_prefix(text, CONTROL_OK))
        return g_strdup(text + strlen(CONTROL_OK));
    if (g_str_has_prefix(text, CONTROL_ERROR))
        cause = text + strlen(CONTROL_ERROR);
    fail(error, "process %d: %s", (int)pid, cause ? cause : "it ended before it answered");
    return NULL;
}
