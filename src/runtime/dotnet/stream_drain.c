#include "runtime/dotnet/stream_drain.h"

#include "base/error.h"
#include "format/nettrace/spool_state.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A step is kept short, so that a busy process does not keep the recorder from passing signals on.
 */
enum {
    MOST_PIECES_OF_A_STEP = 64
};

typedef struct {
    guint64 run;
    GHashTable *spools; /* path -> OpenSpool */
    /* The paths of finished spools, which may still come through the inbox after they were found.
     */
    GHashTable *finished;
    SpoolTally tally;
} NettraceDrain;

typedef struct {
    NettraceSpool name;
    int fd;
    gboolean has_begun;
    ChunkLabel next;
} OpenSpool;

static void close_spool(void *spool)
{
    close(((OpenSpool *)spool)->fd);
    g_free(spool);
}

static gboolean has_name(const char *file_name)
{
    return nettrace_spool_parse(file_name, &(NettraceSpool){0});
}

static void *new_spools(guint64 run, gboolean will_be_cut)
{
    (void)will_be_cut;
    NettraceDrain *drain = g_new(NettraceDrain, 1);
    *drain = (NettraceDrain){
        .run = run,
        .spools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_spool),
        .finished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return drain;
}

static void free_spools(void *state)
{
    NettraceDrain *drain = state;
    g_hash_table_unref(drain->spools);
    g_hash_table_unref(drain->finished);
    g_free(drain);
}

/* The runtime makes its own files readable by all, and would write over one when its process id
 * comes round again. Returns the new path. */
static char *claim_runtimes_file(const char *path, const NettraceSpool *name, int fd)
{
    fchmod(fd, S_IRUSR | S_IWUSR);
    g_autofree char *folder = g_path_get_dirname(path);
    char *claimed = g_strdup_printf("%s/%s%" G_GINT64_FORMAT NETTRACE_SUFFIX, folder,
                                    nettrace_spool_prefix(name).text, g_get_monotonic_time());
    if (g_rename(path, claimed) == 0)
        return claimed;
    g_free(claimed);
    return g_strdup(path);
}

static void begin_if_ready(NettraceDrain *drain, OpenSpool *spool)
{
    if (spool->has_begun || !nettrace_spool_label(&spool->name, spool->fd, &spool->next))
        return;
    spool->has_begun = TRUE;
    drain->tally.started +=
        !(spool->name.settings & (NETTRACE_IS_EXTRA | NETTRACE_IS_BESIDE_AGENT));
}

static gboolean is_new(const NettraceDrain *drain, const char *path, NettraceSpool *name)
{
    return nettrace_spool_parse(path, name) && name->run == drain->run &&
           !g_hash_table_contains(drain->spools, path) &&
           !g_hash_table_contains(drain->finished, path);
}

static gboolean adopt(void *state, const char *path, const char *open_path)
{
    NettraceDrain *drain = state;
    OpenSpool spool = {0};
    if (!is_new(drain, path, &spool.name) ||
        (spool.fd = open(open_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return TRUE;
    gboolean is_runtimes = !spool.name.key && !(spool.name.settings & NETTRACE_IS_EXTRA);
    char *key = is_runtimes ? claim_runtimes_file(path, &spool.name, spool.fd) : g_strdup(path);
    if (spool.name.settings == 0) {
        drain->tally.unrecorded++;
        g_unlink(key);
        g_hash_table_add(drain->finished, key);
        close(spool.fd);
        return TRUE;
    }
    begin_if_ready(drain, &spool);
    g_hash_table_insert(drain->spools, key, g_memdup2(&spool, sizeof spool));
    return TRUE;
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

static gboolean drain_all(void *state, TraceWriter *writer, gboolean is_last, guint64 *moved,
                          GError **error)
{
    NettraceDrain *drain = state;
    GHashTableIter spools;
    g_hash_table_iter_init(&spools, drain->spools);
    drain->tally.still_running = 0;
    for (void *path, *value; g_hash_table_iter_next(&spools, &path, &value);) {
        OpenSpool *spool = value;
        gboolean is_main = !(spool->name.settings & NETTRACE_IS_EXTRA);
        gboolean is_written = nettrace_spool_is_being_written(&spool->name, spool->fd);
        gboolean goes_on = is_written && (!is_last || g_file_test(path, G_FILE_TEST_EXISTS));
        begin_if_ready(drain, spool);
        if (spool->has_begun && !copy_pieces(spool, path, !goes_on, writer, moved, error))
            return FALSE;
        drain->tally.agent_gave_up |= nettrace_spool_is_given_up(spool->fd);
        drain->tally.still_running += is_main && goes_on;
        drain->tally.cut_off += is_main && is_written && !goes_on;
        if (goes_on)
            continue;
        drain->tally.without_program +=
            is_main && spool->has_begun && nettrace_spool_had_no_program(spool->fd);
        /* One that has not begun may have been caught before its writer took the lock. It is found
         * again in the folder. */
        if (spool->has_begun || is_last) {
            g_unlink(path);
            g_hash_table_add(drain->finished, g_strdup(path));
        }
        g_hash_table_iter_remove(&spools);
    }
    return TRUE;
}

static SpoolTally tally_of(const void *state)
{
    return ((const NettraceDrain *)state)->tally;
}

const SpoolKind dotnet_stream_spools = {
    .has_name = has_name,
    .new_spools = new_spools,
    .free_spools = free_spools,
    .adopt = adopt,
    .drain = drain_all,
    .tally = tally_of,
};
