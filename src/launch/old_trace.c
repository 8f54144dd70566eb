#include "launch/old_trace.h"

#include "format/trace.h"
#include "model/error.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

static gboolean move_aside(OldTrace *old, const char *path, gboolean is_bare_header, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return fail_errno(error, path);
    g_autofree char *folder = g_strconcat(real, TRACE_SPOOL_FOLDER_SUFFIX, NULL);
    g_autofree char *aside = g_build_filename(folder, "previous", NULL);
    /* A recorder that was killed before its first agent leaves both. */
    gboolean waits = is_bare_header && g_file_test(aside, G_FILE_TEST_EXISTS);
    if (g_mkdir_with_parents(folder, 0777) != 0 || (!waits && g_rename(real, aside) != 0))
        return fail_errno(error, folder);
    *old = (OldTrace){g_steal_pointer(&real), g_steal_pointer(&aside)};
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
    gboolean succeeded =
        !moves || move_aside(old, path, status.st_size == sizeof(TraceHeader), error);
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

char *old_trace_retire(OldTrace *old)
{
    g_autofree char *folder = old->path ? g_path_get_dirname(old->aside) : NULL;
    char *retired = folder ? g_build_filename(folder, "replaced", NULL) : NULL;
    if (retired && g_rename(old->aside, retired) != 0) {
        g_free(retired);
        retired = g_strdup(old->aside);
    }
    forget(old);
    return retired;
}

void old_trace_drop(const char *retired)
{
    g_autofree char *folder = g_path_get_dirname(retired);
    g_unlink(retired);
    g_rmdir(folder);
}
