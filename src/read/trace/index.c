#include "read/trace/index.h"

#include "base/error.h"
#include "format/nettrace/spool_state.h"
#include "format/trace/parts.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    TraceIndex *index;
    Profile *profile;
    TraceFile *file;
    TraceHeader header;
    /* Space reserved for chunks to come is no damage. */
    gboolean may_end_in_unused_space;
} Scan;

gboolean trace_file_read(const TraceFile *file, void *bytes, size_t size, guint64 offset)
{
    return pread(file->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static guint64 file_size(const TraceFile *file)
{
    struct stat status;
    return fstat(file->fd, &status) == 0 ? (guint64)status.st_size : 0;
}

static gboolean read_frame(const TraceFile *file, guint64 offset, ChunkHeader *chunk)
{
    return trace_file_read(file, chunk, sizeof *chunk, offset) && chunk_frame_is_intact(chunk);
}

/* The offset of the first chunk after `offset`, or 0. */
static guint64 find_next_frame(const TraceFile *file, guint64 offset)
{
    const guint32 magic = CHUNK_MAGIC;
    char block[1 << 14];
    for (offset++;;) {
        ssize_t size = pread(file->fd, block, sizeof block, (off_t)offset);
        if (size < (ssize_t)sizeof(ChunkHeader))
            return 0;
        for (char *at = block; (at = memmem(at, (size_t)(block + size - at), &magic, sizeof magic));
             at++) {
            ChunkHeader chunk;
            if (read_frame(file, offset + (guint64)(at - block), &chunk))
                return offset + (guint64)(at - block);
        }
        offset += (guint64)size - (sizeof magic - 1);
    }
}

static void note_damage(const Scan *scan, guint64 offset, guint64 size)
{
    profile_loss(scan->profile,
                 "%s: byte %" G_GUINT64_FORMAT ": damaged; %" G_GUINT64_FORMAT
                 " bytes from there are left out",
                 scan->file->name, offset, size);
}

/* The owner of a live slot may empty and refill it during the copy; that copy is dropped, and the
 * chunk is found where it has moved to. */
static ChunkHeader *copy_live_chunk(const ChunkEntry *entry)
{
    ChunkHeader before;
    ChunkHeader after;
    g_autofree ChunkHeader *copy = g_malloc(entry->size);
    if (!trace_file_read(entry->file, &before, sizeof before, entry->offset) ||
        !trace_file_read(entry->file, copy, entry->size, entry->offset) ||
        !trace_file_read(entry->file, &after, sizeof after, entry->offset) ||
        after.state == CHUNK_FREE || memcmp(&after.label, &entry->label, sizeof after.label) != 0)
        return NULL;
    *copy = before;
    return g_steal_pointer(&copy);
}

static void add_entry(const Scan *scan, ChunkEntry entry, gboolean may_change)
{
    entry.copy = may_change ? copy_live_chunk(&entry) : NULL;
    if (entry.copy || !may_change)
        g_array_append_val(scan->index->entries, entry);
}

static void visit_chunk(const Scan *scan, guint64 offset, const ChunkHeader *chunk,
                        GArray *open_names)
{
    gboolean is_sealed = chunk->state == CHUNK_SEALED;
    if (chunk->state == CHUNK_FREE)
        return;
    if ((!is_sealed && chunk->state != CHUNK_OPEN) || !chunk_label_is_intact(chunk)) {
        note_damage(scan, offset, chunk->size);
        return;
    }
    ChunkEntry entry = {chunk->label, scan->file, offset, chunk->size, is_sealed, NULL};
    gboolean awaits_recorder =
        scan->header.run && scan->header.writer == TRACE_WRITER_AGENT &&
        (chunk->label.kind == CHUNK_COUNTS ||
         chunk->size != chunk_packed_size(chunk->length[0], chunk->length[1]));
    if (scan->file->is_live && !is_sealed && chunk->label.kind == CHUNK_NAMES)
        g_array_append_val(open_names, entry);
    else
        add_entry(scan, entry, scan->file->is_live && (!is_sealed || awaits_recorder));
}

/* Returns where the last whole chunk ends. */
static guint64 scan_chunks(const Scan *scan, GArray *open_names)
{
    guint64 offset = sizeof(TraceHeader);
    for (guint64 size = 0;;) {
        ChunkHeader chunk;
        if (read_frame(scan->file, offset, &chunk)) {
            if (offset + chunk.size > size && offset + chunk.size > (size = file_size(scan->file)))
                return offset;
            visit_chunk(scan, offset, &chunk, open_names);
            offset += chunk.size;
            continue;
        }
        guint64 next = find_next_frame(scan->file, offset);
        if (!next)
            return offset;
        /* A live writer may have filled the gap meanwhile. */
        if (!read_frame(scan->file, offset, &chunk)) {
            note_damage(scan, offset, next - offset);
            offset = next;
        }
    }
}

static void scan_file(const Scan *scan)
{
    g_autoptr(GArray) open_names = g_array_new(FALSE, FALSE, sizeof(ChunkEntry));
    guint64 end = scan_chunks(scan, open_names);
    /* Last, so that they name every method in the events that were copied. */
    for (guint i = 0; i < open_names->len; i++)
        add_entry(scan, g_array_index(open_names, ChunkEntry, i), TRUE);

    guint64 size = file_size(scan->file);
    if (size < scan->header.finished_size)
        profile_loss(
            scan->profile,
            "%s: byte %" G_GUINT64_FORMAT ": the file is cut short; it has %" G_GUINT64_FORMAT
            " of its %" G_GUINT64_FORMAT " bytes, and is read up to byte %" G_GUINT64_FORMAT,
            scan->file->name, size, size, scan->header.finished_size, end);
    else if (end < size && !scan->may_end_in_unused_space)
        note_damage(scan, end, size - end);
}

static void free_file(void *data)
{
    TraceFile *file = data;
    close(file->fd);
    g_free(file->name);
    g_free(file);
}

/* Takes over `fd`. */
static gboolean start_scan(Scan *scan, const char *name, int fd, GError **error)
{
    if (fd < 0)
        return fail_errno(error, name);
    scan->file = g_new(TraceFile, 1);
    *scan->file = (TraceFile){g_strdup(name), fd, trace_file_is_locked(fd)};
    g_ptr_array_add(scan->index->files, scan->file);
    TraceHeader *header = &scan->header;
    if (!trace_file_read(scan->file, header, sizeof *header, 0))
        return fail(error,
                    "%s: byte %" G_GUINT64_FORMAT ": the file is cut short, inside its header",
                    name, file_size(scan->file));
    gboolean is_intact = trace_header_is_intact(header);
    if (header->version > TRACE_VERSION)
        return fail(error,
                    "%s: the trace has format version %u, newer than this jitwick reads (%d); "
                    "use a newer jitwick%s",
                    name, header->version, TRACE_VERSION,
                    is_intact ? "" : ". Or byte 8, where the version is, is damaged");
    scan->may_end_in_unused_space = is_intact && header->finished_size == 0;
    if (!is_intact) {
        profile_loss(scan->profile, "%s: byte 0: the header is damaged; the rest is read", name);
        *header = (TraceHeader){0};
    }
    return TRUE;
}

/* Returns whether there is a folder of spools. */
/* Lists the pieces of a spool as if they were chunks, unless it is of another run. */
static void index_nettrace_spool(TraceIndex *index, const char *path, guint64 run)
{
    NettraceSpool spool;
    int fd = nettrace_spool_parse(path, &spool) && spool.run == run
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return;
    TraceFile *file = g_new(TraceFile, 1);
    *file = (TraceFile){g_strdup(path), fd, nettrace_spool_is_being_written(&spool, fd)};
    g_ptr_array_add(index->files, file);
    ChunkEntry entry = {.file = file, .is_bare = TRUE};
    struct stat status;
    if (!nettrace_spool_label(&spool, fd, &entry.label) || fstat(fd, &status) != 0)
        return;
    for (; entry.offset < (guint64)status.st_size; entry.offset += entry.size) {
        entry.size = (guint32)MIN((guint64)status.st_size - entry.offset, NETTRACE_PIECE_SIZE);
        g_array_append_val(index->entries, entry);
        entry.label.sequence++;
    }
}

static gboolean scan_spools(const Scan *trace, const char *path)
{
    g_autofree char *folder = g_strconcat(path, TRACE_SPOOL_FOLDER_SUFFIX, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *name = g_build_filename(folder, entry, NULL);
        index_nettrace_spool(trace->index, name, trace->header.run);
        if (!g_str_has_suffix(entry, TRACE_SPOOL_SUFFIX))
            continue;
        int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        /* A running recorder removes a spool once all of it is in the trace. */
        if (fd < 0 && errno == ENOENT)
            continue;
        Scan scan = {.index = trace->index, .profile = trace->profile};
        g_autoptr(GError) error = NULL;
        if (!start_scan(&scan, name, fd, &error))
            profile_loss(trace->profile, "%s", error->message);
        else if (scan.header.run == trace->header.run)
            scan_file(&scan);
    }
    return listing != NULL;
}

static int compare_entries(const void *a, const void *b)
{
    const ChunkEntry *entries[] = {a, b};
    guint64 keys[2][8];
    for (int side = 0; side < 2; side++) {
        const ChunkEntry *entry = entries[side];
        const ChunkLabel *label = &entry->label;
        gboolean is_so_far = (label->codec & CHUNK_SO_FAR) != 0;
        guint64 key[] = {label->process,
                         label->kind,
                         label->thread,
                         label->sequence,
                         !(label->codec & CHUNK_EARLIER),
                         label->position,
                         is_so_far ? 2 : !entry->is_sealed,
                         is_so_far ? ~entry->offset : entry->offset};
        memcpy(keys[side], key, sizeof key);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(keys[0]); i++) {
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    }
    return 0;
}

static void clear_entry(void *entry)
{
    g_free(((ChunkEntry *)entry)->copy);
}

TraceIndex *trace_index_new(const Input *input, GError **error)
{
    g_autoptr(TraceIndex) index = g_new(TraceIndex, 1);
    *index = (TraceIndex){g_ptr_array_new_with_free_func(free_file),
                          g_array_new(FALSE, FALSE, sizeof(ChunkEntry))};
    g_array_set_clear_func(index->entries, clear_entry);
    Scan scan = {.index = index, .profile = input->profile};
    if (!start_scan(&scan, input->name, dup(input->fd), error))
        return NULL;
    /* Spools first: a chunk that leaves one meanwhile is then found in the trace. */
    if (scan.header.writer == TRACE_WRITER_RECORDER) {
        gboolean has_spools = input->path && scan_spools(&scan, input->path);
        index->has_spools = index->entries->len > 0;
        if (!scan.header.finished_size && !has_spools && !scan.file->is_live)
            profile_loss(input->profile,
                         "%s: its recorder did not finish, and the folder with the rest of the "
                         "data (its name and " TRACE_SPOOL_FOLDER_SUFFIX ") is not beside it",
                         input->name);
    }
    scan_file(&scan);
    g_array_sort(index->entries, compare_entries);
    return g_steal_pointer(&index);
}

void trace_index_free(TraceIndex *index)
{
    g_array_unref(index->entries);
    g_ptr_array_unref(index->files);
    g_free(index);
}
