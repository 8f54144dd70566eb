#include "record/old_trace.h"

#include "base/error.h"
#include "format/trace/container.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RETIRED "replaced"

static gboolean move_aside(OldTrace *old, const char *path, const struct stat *status,
                           GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return fail_errno(error, path);
    g_autofree char *folder = g_strconcat(real, TRACE_SPOOL_FOLDER_SUFFIX, NULL);
    g_autofree char *aside = g_build_filename(folder, "previous", NULL);
    /* A recorder that was killed before its first agent started leaves an empty trace, and the real
     * one still set aside. */
    gboolean is_aside_already =
        status->st_size == sizeof(TraceHeader) && g_file_test(aside, G_FILE_TEST_EXISTS);
    if (g_mkdir_with_parents(folder, 0777) != 0 ||
        (!is_aside_already && g_rename(real, aside) != 0))
        return fail_errno(error, folder);
    *old = (OldTrace){.path = g_steal_pointer(&real),
                      .aside = g_steal_pointer(&aside),
                      .mode = status->st_mode & 0777};
    return TRUE;
}

gboolean old_trace_set_aside(OldTrace *old, const char *path, GError **error)
{
    *old = (OldTrace){0};
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return TRUE;
    struct stat status;
    gboolean moves = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                     trace_file_lock(fd);
    gboolean succeeded = !moves || move_aside(old, path, &status, error);
    close(fd);
    return succeeded;
}

static void forget(OldTrace *old)
{
    g_autofree char *folder = old->path ? g_path_get_dirname(old->aside) : NULL;
    /* This fails, as it should, if spools are in it. */
    if (folder)
        g_rmdir(folder);
    g_clear_pointer(&old->path, g_free);
    g_clear_pointer(&old->aside, g_free);
}

gboolean old_trace_restore(OldTrace *old)
{
    gboolean is_restored = old->path && g_rename(old->aside, old->path) == 0;
    forget(old);
    return is_restored;
}

void old_trace_retire(OldTrace *old)
{
    if (!old->path || g_str_has_suffix(old->aside, "/" RETIRED))
        return;
    g_autofree char *folder = g_path_get_dirname(old->aside);
    g_autofree char *retired = g_build_filename(folder, RETIRED, NULL);
    if (g_rename(old->aside, retired) == 0) {
        g_free(old->aside);
        old->aside = g_steal_pointer(&retired);
    }
}

void old_trace_drop(OldTrace *old)
{
    if (old->path)
        g_unlink(old->aside);
    forget(old);
}

char *old_trace_leave(OldTrace *old)
{
    char *kept =
        old->path && g_file_test(old->aside, G_FILE_TEST_EXISTS) ? g_strdup(old->aside) : NULL;
    forget(old);
    return kept;
}
