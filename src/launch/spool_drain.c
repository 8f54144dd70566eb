#include "launch/spool_drain.h"

#include "model/error.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct SpoolDrain {
    char *path;
    int fd;
    guint8 *bytes;
    gsize mapped;
    gsize scanned;
    GArray *offsets; /* gsize: every chunk that may yet be filled */
    /* How much of which chunk of names is in the trace already. */
    guint32 names_sequence;
    guint32 names_copied;
};

SpoolDrain *spool_drain_open(const char *path, guint64 run)
{
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    TraceHeader header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header || !trace_header_is_intact(&header) ||
        header.run != run) {
        close(fd);
        return NULL;
    }
    SpoolDrain *drain = g_new(SpoolDrain, 1);
    *drain = (SpoolDrain){g_strdup(path), fd, .scanned = sizeof header,
                          .offsets = g_array_new(FALSE, FALSE, sizeof(gsize))};
    return drain;
}

void spool_drain_free(SpoolDrain *drain)
{
    if (drain->bytes)
        munmap(drain->bytes, drain->mapped);
    close(drain->fd);
    g_array_unref(drain->offsets);
    g_free(drain->path);
    g_free(drain);
}

gboolean spool_drain_owner_lives(const SpoolDrain *drain)
{
    return trace_file_is_locked(drain->fd);
}

static gboolean map_whole_file(SpoolDrain *drain, GError **error)
{
    struct stat status;
    if (fstat(drain->fd, &status) != 0)
        return fail_errno(error, drain->path);
    gsize size = (gsize)status.st_size;
    if (size == drain->mapped)
        return TRUE;
    if (size < drain->mapped)
        return fail(error, "%s: something truncated it", drain->path);
    /* Mapping afresh also lets go of the pages of chunks that were appended and moved. */
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, drain->fd, 0);
    if (bytes == MAP_FAILED)
        return fail_errno(error, drain->path);
    if (drain->bytes)
        munmap(drain->bytes, drain->mapped);
    drain->bytes = bytes;
    drain->mapped = size;
    return TRUE;
}

static ChunkHeader *chunk_at(const SpoolDrain *drain, guint index)
{
    return (ChunkHeader *)(drain->bytes + g_array_index(drain->offsets, gsize, index));
}

static gboolean find_new_chunks(SpoolDrain *drain, GError **error)
{
    if (!map_whole_file(drain, error))
        return FALSE;
    while (drain->scanned + sizeof(ChunkHeader) <= drain->mapped) {
        const ChunkHeader *chunk = (ChunkHeader *)(drain->bytes + drain->scanned);
        if (!chunk_frame_is_intact(chunk) || drain->scanned + chunk->size > drain->mapped)
            break;
        g_array_append_val(drain->offsets, drain->scanned);
        drain->scanned += chunk->size;
    }
    return TRUE;
}

/* Writes the chunk from byte `skip` of lane 0 on. `*length` gets the lane's committed length. */
static gboolean write_chunk(TraceWriter *writer, const ChunkHeader *chunk, guint32 skip,
                            guint32 *length, GError **error)
{
    gboolean is_sealed = chunk_state(chunk) == CHUNK_SEALED;
    *length = __atomic_load_n(&chunk->length[0], __ATOMIC_ACQUIRE);
    /* A program that tramples on its spool must not get a fresh checksum for the result. */
    if (!chunk_label_is_intact(chunk) || (is_sealed && !chunk_seal_is_intact(chunk)))
        return trace_writer_copy(writer, chunk, error);
    if (chunk->label.kind == CHUNK_PADDING || (skip > 0 && skip >= *length))
        return TRUE;
    ChunkLabel label = chunk->label;
    label.position += skip;
    const void *lanes[] = {chunk_lane(chunk, 0) + skip, chunk_lane(chunk, 1)};
    return trace_writer_add(writer, label, lanes, (guint32[]){*length - skip, chunk->length[1]},
                            error);
}

static gboolean write_names(SpoolDrain *drain, TraceWriter *writer, const ChunkHeader *chunk,
                            GError **error)
{
    guint32 sequence = chunk->label.sequence;
    guint32 length;
    if (!write_chunk(writer, chunk, sequence == drain->names_sequence ? drain->names_copied : 0,
                     &length, error))
        return FALSE;
    if (sequence >= drain->names_sequence) {
        drain->names_sequence = sequence;
        drain->names_copied = length;
    }
    return TRUE;
}

static int compare_sequences(const void *a, const void *b, void *drain)
{
    guint32 left = chunk_at(drain, *(const guint *)a)->label.sequence;
    guint32 right = chunk_at(drain, *(const guint *)b)->label.sequence;
    return (left > right) - (left < right);
}

/* The indices of the chunks that have names or that have events, in an order that reads well. */
static GArray *ready_chunks(SpoolDrain *drain, gboolean names, gboolean open_too)
{
    GArray *ready = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < drain->offsets->len; i++) {
        const ChunkHeader *chunk = chunk_at(drain, i);
        guint32 state = chunk_state(chunk);
        if (state != CHUNK_FREE && (state != CHUNK_OPEN || open_too) &&
            (chunk->label.kind == CHUNK_NAMES) == names)
            g_array_append_val(ready, i);
    }
    g_array_sort_with_data(ready, compare_sequences, drain);
    return ready;
}

gboolean spool_drain_step(SpoolDrain *drain, TraceWriter *writer, gboolean owner_is_dead,
                          guint64 *moved, GError **error)
{
    if (!find_new_chunks(drain, error))
        return FALSE;
    g_autoptr(GArray) events = ready_chunks(drain, FALSE, owner_is_dead);
    /* Every name so far goes in ahead of those events, so a truncated trace has all that it needs.
     */
    if (events->len > 0 && !find_new_chunks(drain, error))
        return FALSE;
    g_autoptr(GArray) ready = ready_chunks(drain, TRUE, owner_is_dead || events->len > 0);
    g_array_append_vals(ready, events->data, events->len);

    for (guint i = 0; i < ready->len; i++) {
        ChunkHeader *chunk = chunk_at(drain, g_array_index(ready, guint, i));
        gboolean is_sealed = chunk_state(chunk) == CHUNK_SEALED;
        guint32 length;
        if (chunk->label.kind == CHUNK_NAMES ? !write_names(drain, writer, chunk, error)
                                             : !write_chunk(writer, chunk, 0, &length, error))
            return FALSE;
        if (is_sealed) {
            *moved += chunk->size;
            chunk_set_state(chunk, CHUNK_FREE);
        }
    }
    return TRUE;
}
