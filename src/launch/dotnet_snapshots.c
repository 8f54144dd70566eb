#include "launch/dotnet_snapshots.h"

#include "launch/process_status.h"
#include "model/error.h"
#include "model/folder.h"
#include "model/nettrace_spool.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static gboolean run_briefly(pid_t pid, EventPipeConfig config, int fd, const char *path,
                            GError **error)
{
    DotnetSession session;
    if (!dotnet_session_start(&session, pid, config, error) ||
        !dotnet_session_finish(&session, fd, path, error))
        return FALSE;
    /* The end of an object, and then of the stream; or in version 6 an empty block. */
    guint8 last[2] = {0};
    gboolean is_whole = pread(fd, last, sizeof last, lseek(fd, 0, SEEK_END) - 2) == 2 &&
                        ((last[0] == 6 && last[1] == 1) || !(last[0] | last[1]));
    return is_whole || fail(error, "process %d ended before it had answered in full", (int)pid);
}

gboolean dotnet_add_extra_stream(pid_t pid, const char *spool, EventSet events,
                                 EventPipeConfig config, GError **error)
{
    NettraceSpool of_process;
    nettrace_spool_parse(spool, &of_process);
    g_autofree char *folder = g_path_get_dirname(spool);
    g_autofree char *process =
        g_strdup_printf("%d-%" G_GINT64_FORMAT, of_process.pid, g_get_monotonic_time());
    g_autofree char *path =
        dotnet_spool_path(folder, of_process.run, events | NETTRACE_IS_EXTRA, process);
    g_autofree char *unfinished = g_strconcat(path, ".part", NULL);
    int fd = open(unfinished, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, unfinished);
    gboolean succeeded = run_briefly(pid, config, fd, unfinished, error) &&
                         (g_rename(unfinished, path) == 0 || fail_errno(error, path));
    close(fd);
    if (!succeeded)
        g_unlink(unfinished);
    return succeeded;
}

/* A main spool that `holder` has open: any, or with `pid` not 0, that process's. */
static char *find_open_spool(pid_t holder, pid_t pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", (int)holder);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *link = g_build_filename(folder, name, NULL);
        g_autofree char *path = g_file_read_link(link, NULL);
        NettraceSpool spool;
        GStatBuf status;
        /* The link has the mode in which the file was opened; `report` only reads. */
        if (path && nettrace_spool_parse(path, &spool) && !(spool.settings & NETTRACE_IS_EXTRA) &&
            (!pid || spool.pid == pid) && g_lstat(link, &status) == 0 && (status.st_mode & S_IWUSR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *find_spool(pid_t pid)
{
    char *spool = find_open_spool(pid, 0);
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; !spool && processes && (name = g_dir_read_name(processes));) {
        pid_t holder = (pid_t)strtol(name, NULL, 10);
        g_autofree char *program = holder ? process_read(holder, "comm", NULL) : NULL;
        if (program && g_str_has_prefix(program, "jitwick"))
            spool = find_open_spool(holder, pid);
    }
    return spool;
}

gboolean dotnet_is_recorded(pid_t pid)
{
    g_autofree char *spool = dotnet_has_socket(pid) ? find_spool(pid) : NULL;
    return spool != NULL;
}

static gboolean append_snapshot(pid_t pid, const char *path, GError **error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (fd < 0)
        return fail_errno(error, path);
    flock(fd, LOCK_EX);
    off_t size = lseek(fd, 0, SEEK_END);
    /* The first session also makes the runtime build tables that would else look like a leak. */
    gboolean succeeded = run_briefly(pid, dotnet_names_config(), fd, path, error) &&
                         run_briefly(pid, dotnet_snapshot_config(), fd, path, error);
    if (!succeeded && ftruncate(fd, size) == 0 && size == 0)
        g_unlink(path);
    close(fd);
    return succeeded;
}

char *dotnet_take_snapshot(pid_t pid, GError **error)
{
    g_autofree char *spool = find_spool(pid);
    if (spool)
        return dotnet_add_extra_stream(pid, spool, EVENT_HEAP, dotnet_snapshot_config(), error)
                   ? g_strdup("took a snapshot")
                   : NULL;
    g_autofree char *path = g_strdup_printf("heap-%d" NETTRACE_SUFFIX, (int)pid);
    return append_snapshot(pid, path, error)
               ? g_strdup_printf("added a snapshot to %s; see `jitwick report %s`", path, path)
               : NULL;
}

struct SnapshotTimer {
    char *folder;
    guint64 run;
    guint interval_ms;
    GAsyncQueue *stop;
    GThread *thread;
    GError *error;
};

static gboolean is_being_written(const char *path, const NettraceSpool *spool)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    gboolean is_open = fd >= 0 && nettrace_spool_label(spool, fd, &(ChunkLabel){0}) &&
                       nettrace_spool_is_being_written(spool, fd);
    if (fd >= 0)
        close(fd);
    return is_open;
}

/* A runtime that is shutting down refuses, and that is no trouble. */
static gboolean ends_soon(const char *path, const NettraceSpool *spool)
{
    enum {
        TRIES = 40,
        RETRY_US = 50000,
    };
    for (int tries = 0; tries < TRIES; tries++) {
        if (!is_being_written(path, spool) || !dotnet_runs_in(spool->pid))
            return TRUE;
        g_usleep(RETRY_US);
    }
    return FALSE;
}

static void take_one(const char *path, const NettraceSpool *spool, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *writers = find_spool(spool->pid);
    /* In another namespace of processes, its id is not the one in the name. */
    if (!writers || !g_str_has_suffix(writers, strrchr(path, '/'))) {
        if (is_being_written(path, spool))
            fail(error, "process %d of another namespace cannot be reached", spool->pid);
    } else if (!dotnet_add_extra_stream(spool->pid, path, EVENT_HEAP, dotnet_snapshot_config(),
                                        &cause) &&
               error && !ends_soon(path, spool)) {
        g_propagate_error(error, g_steal_pointer(&cause));
    }
}

static void take_round(SnapshotTimer *timer)
{
    g_autoptr(GPtrArray) names = folder_list(timer->folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(timer->folder, names->pdata[i], NULL);
        NettraceSpool spool;
        if (nettrace_spool_parse(path, &spool) && spool.run == timer->run &&
            is_being_written(path, &spool))
            take_one(path, &spool, timer->error ? NULL : &timer->error);
    }
}

static void *run_timer(void *data)
{
    SnapshotTimer *timer = data;
    while (!g_async_queue_timeout_pop(timer->stop, timer->interval_ms * (guint64)1000))
        take_round(timer);
    return NULL;
}

SnapshotTimer *snapshot_timer_start(const char *folder, guint64 run, guint interval_ms)
{
    SnapshotTimer *timer = g_new(SnapshotTimer, 1);
    *timer = (SnapshotTimer){g_strdup(folder), run, interval_ms, g_async_queue_new()};
    timer->thread = g_thread_new("snapshots", run_timer, timer);
    return timer;
}

gboolean snapshot_timer_stop(SnapshotTimer *timer, GError **error)
{
    g_async_queue_push(timer->stop, timer);
    g_thread_join(timer->thread);
    gboolean succeeded = timer->error == NULL;
    if (timer->error)
        g_propagate_error(error, timer->error);
    g_async_queue_unref(timer->stop);
    g_free(timer->folder);
    g_free(timer);
    return succeeded;
}
