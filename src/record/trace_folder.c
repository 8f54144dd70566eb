#include "record/trace_folder.h"

#include "base/error.h"
#include "base/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SETTLING_US = 2 * G_USEC_PER_SEC
};

struct TraceFolder {
    char *working_folder;
    char *real_path; /* where the trace really is, if links lead there; NULL until it is anywhere */
    char *path;      /* absolute */
    int fd;          /* open, so that a new folder cannot get the number of its inode */
    gint64 renewed_us; /* when a new one was first seen there; 0 if none has been */
    gint64 missed_us;  /* when the trace was first seen to be gone; likewise */
};

static void hold(TraceFolder *folder)
{
    if (folder->fd >= 0)
        close(folder->fd);
    folder->fd = open(folder->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

TraceFolder *trace_folder_watch(const char *trace_path)
{
    g_autofree char *absolute = path_absolute(trace_path);
    TraceFolder *folder = g_new(TraceFolder, 1);
    *folder = (TraceFolder){
        .working_folder = g_get_current_dir(), .path = g_path_get_dirname(absolute), .fd = -1};
    g_autofree char *real = realpath(trace_path, NULL);
    folder->real_path = real ? g_path_get_dirname(real) : NULL;
    hold(folder);
    return folder;
}

void trace_folder_free(TraceFolder *folder)
{
    if (folder->fd >= 0)
        close(folder->fd);
    g_free(folder->working_folder);
    g_free(folder->real_path);
    g_free(folder->path);
    g_free(folder);
}

gboolean trace_folder_is_renewed(TraceFolder *folder)
{
    if (!g_file_test(folder->path, G_FILE_TEST_IS_DIR)) {
        folder->renewed_us = 0;
    } else if (!path_names_file(folder->path, folder->fd)) {
        hold(folder);
        folder->renewed_us = g_get_monotonic_time();
    }
    return folder->renewed_us && g_get_monotonic_time() - folder->renewed_us >= SETTLING_US;
}

gboolean trace_folder_has_settled(TraceFolder *folder, const TraceWriter *writer)
{
    if (trace_writer_is_in_place(writer))
        return TRUE;
    if (!folder->missed_us)
        folder->missed_us = g_get_monotonic_time();
    return g_get_monotonic_time() - folder->missed_us >= SETTLING_US;
}

gboolean trace_folder_put_back(TraceFolder *folder, TraceWriter *writer, GError **error)
{
    folder->renewed_us = folder->missed_us = 0;
    if (trace_writer_is_in_place(writer))
        return TRUE;
    if (folder->real_path)
        g_mkdir_with_parents(folder->real_path, 0777);
    /* Our own working folder may be among those that were removed. */
    if (g_mkdir_with_parents(folder->path, 0777) != 0 ||
        (!g_path_is_absolute(trace_writer_path(writer)) && chdir(folder->working_folder) != 0))
        return fail_errno(error, folder->path);
    hold(folder);
    return trace_writer_put_back(writer, trace_writer_path(writer), error);
}
