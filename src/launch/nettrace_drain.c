#include "launch/nettrace_drain.h"

#include "model/error.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* So that a busy process does not keep the recorder from passing signals on. */
enum {
    MOST_PIECES_OF_A_STEP = 64
};

struct NettraceDrain {
    guint64 run;
    GHashTable *spools; /* path -> OpenSpool */
    guint unrecorded;
};

typedef struct {
    NettraceSpool name;
    int fd;
    ChunkLabel next;
} OpenSpool;

static void close_spool(void *spool)
{
    close(((OpenSpool *)spool)->fd);
    g_free(spool);
}

NettraceDrain *nettrace_drain_new(guint64 run)
{
    NettraceDrain *drain = g_new(NettraceDrain, 1);
    *drain =
        (NettraceDrain){run, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_spool)};
    return drain;
}

void nettrace_drain_free(NettraceDrain *drain)
{
    g_hash_table_unref(drain->spools);
    g_free(drain);
}

gboolean nettrace_drain_adopt(NettraceDrain *drain, const char *path)
{
    OpenSpool spool;
    if (!nettrace_spool_parse(path, &spool.name) || spool.name.run != drain->run)
        return FALSE;
    if (spool.name.settings == 0) {
        drain->unrecorded += g_unlink(path) == 0;
        return FALSE;
    }
    if (g_hash_table_contains(drain->spools, path) ||
        (spool.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return FALSE;
    if (!nettrace_spool_label(&spool.name, spool.fd, &spool.next)) {
        /* Its process died before it had started. */
        if (!nettrace_spool_is_being_written(&spool.name, spool.fd) &&
            kill(spool.name.pid, 0) != 0 && errno == ESRCH)
            g_unlink(path);
        close(spool.fd);
        return FALSE;
    }
    g_hash_table_insert(drain->spools, g_strdup(path), g_memdup2(&spool, sizeof spool));
    return !(spool.name.settings & NETTRACE_IS_EXTRA);
}

static gboolean copy_pieces(OpenSpool *spool, const char *path, gboolean is_finished,
                            TraceWriter *writer, guint64 *moved, GError **error)
{
    struct stat status;
    if (fstat(spool->fd, &status) != 0)
        return fail_errno(error, path);
    g_autofree guint8 *piece = g_malloc(NETTRACE_PIECE_SIZE);
    for (guint count = 0; is_finished || count < MOST_PIECES_OF_A_STEP; count++) {
        off_t offset = (off_t)spool->next.sequence * NETTRACE_PIECE_SIZE;
        /* Only the last piece may be short. */
        if (!is_finished && status.st_size < offset + NETTRACE_PIECE_SIZE)
            break;
        ssize_t size = pread(spool->fd, piece, NETTRACE_PIECE_SIZE, offset);
        if (size < 0)
            return fail_errno(error, path);
        if (size == 0)
            break;
        if (!trace_writer_add(writer, spool->next, (const void *[CHUNK_LANES]){piece},
                              (guint32[CHUNK_LANES]){(guint32)size}, error))
            return FALSE;
        spool->next.sequence++;
        *moved += (guint64)size;
    }
    return TRUE;
}

gboolean nettrace_drain_step(NettraceDrain *drain, TraceWriter *writer, guint64 *moved,
                             GError **error)
{
    GHashTableIter spools;
    g_hash_table_iter_init(&spools, drain->spools);
    for (void *path, *value; g_hash_table_iter_next(&spools, &path, &value);) {
        OpenSpool *spool = value;
        gboolean is_finished = !nettrace_spool_is_being_written(&spool->name, spool->fd);
        if (!copy_pieces(spool, path, is_finished, writer, moved, error))
            return FALSE;
        if (is_finished) {
            g_unlink(path);
            g_hash_table_iter_remove(&spools);
        }
    }
    return TRUE;
}

guint nettrace_drain_count(const NettraceDrain *drain)
{
    return g_hash_table_size(drain->spools);
}

guint nettrace_drain_unrecorded(const NettraceDrain *drain)
{
    return drain->unrecorded;
}
