#include "launch/process_status.h"

#include <string.h>

guint64 process_status_number(pid_t pid, const char *key, guint base)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", (int)pid);
    g_autofree char *label = g_strconcat("\n", key, ":\t", NULL);
    g_autofree char *status = NULL;
    char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;
    if (!line)
        return 0;
    *strchrnul(line + 1, '\n') = '\0';
    return g_ascii_strtoull(strrchr(line, '\t'), NULL, base);
}
