#include "record/control.h"

#include "base/error.h"
#include "format/handover/control.h"
#include "record/local_socket.h"
#include "record/process_status.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* NULL, with errno set, if there is no such process. */
static char *endpoint_of(pid_t pid)
{
    g_autofree char *process = g_strdup_printf("/proc/%d", (int)pid);
    struct stat status;
    /* Through its own root, because a service may have a private /tmp. */
    return stat(process, &status) == 0
               ? g_strdup_printf("%s/root" CONTROL_FOLDER_FORMAT "/%d", process,
                                 (unsigned)status.st_uid, (int)process_own_id(pid))
               : NULL;
}

gboolean control_has_endpoint(pid_t pid)
{
    g_autofree char *path = endpoint_of(pid);
    return path && access(path, F_OK) == 0;
}

char *control_send(pid_t pid, const char *request, GError **error)
{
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
