#include "launch/control.h"

#include "format/control.h"
#include "model/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    START_WAIT_US = 1000000,
    RETRY_US = 50000,
};

/* Fails, with errno set, if there is no such process. */
static gboolean find_endpoint(pid_t pid, struct sockaddr_un *address)
{
    g_autofree char *process = g_strdup_printf("/proc/%d", (int)pid);
    struct stat status;
    if (stat(process, &status) != 0)
        return FALSE;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    /* Through its own root, because a service may have a private /tmp. */
    g_snprintf(address->sun_path, sizeof address->sun_path, "%s/root" CONTROL_FOLDER_FORMAT "/%d",
               process, (unsigned)status.st_uid, (int)pid);
    return TRUE;
}

static gboolean has_endpoint(pid_t pid)
{
    struct sockaddr_un address;
    return find_endpoint(pid, &address) && access(address.sun_path, F_OK) == 0;
}

static pid_t parent_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", (int)pid);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nPPid:") : NULL;
    return line ? (pid_t)strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
}

static void find_descendants(pid_t ancestor, GArray *found)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid <= 0 || !has_endpoint(pid))
            continue;
        pid_t above = pid;
        while (above > 0 && above != ancestor)
            above = parent_of(above);
        if (above == ancestor)
            g_array_append_val(found, pid);
    }
}

GArray *control_find(pid_t pid, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (int waited_us = 0; waited_us <= START_WAIT_US; waited_us += RETRY_US) {
        struct sockaddr_un address;
        if (!find_endpoint(pid, &address)) {
            fail(error, "there is no process %d", (int)pid);
            return NULL;
        }
        if (access(address.sun_path, F_OK) == 0) {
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

static gboolean exchange(int fd, pid_t pid, const char *request, GString *reply)
{
    struct sockaddr_un address;
    struct ucred peer;
    g_autofree char *line = g_strconcat(request, "\n", NULL);
    if (!find_endpoint(pid, &address) ||
        connect(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return FALSE;
    /* Anyone can make a folder in /tmp. */
    if (peer.pid != pid) {
        errno = EPERM;
        return FALSE;
    }
    if (send(fd, line, strlen(line), MSG_NOSIGNAL) < 0)
        return FALSE;
    char block[512];
    for (ssize_t size; (size = recv(fd, block, sizeof block, 0)) > 0;)
        g_string_append_len(reply, block, size);
    return TRUE;
}

char *control_send(pid_t pid, const char *request, GError **error)
{
    g_autoptr(GString) reply = g_string_new(NULL);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const char *cause = fd >= 0 && exchange(fd, pid, request, reply) ? NULL : g_strerror(errno);
    if (fd >= 0)
        close(fd);
    const char *text = g_strchomp(reply->str);
    if (g_str_has_prefix(text, CONTROL_OK))
        return g_strdup(text + strlen(CONTROL_OK));
    if (g_str_has_prefix(text, CONTROL_ERROR))
        cause = text + strlen(CONTROL_ERROR);
    fail(error, "process %d: %s", (int)pid, cause ? cause : "it ended before it answered");
    return NULL;
}
