#include "record/visits.h"

#include "base/error.h"
#include "format/trace/container.h"

#include <unistd.h>

/* Finds where the trace ends, and moves `key` past those of its visits that it has. */
static gboolean survey(int fd, guint64 *end, guint64 *key)
{
    TraceHeader header;
    ssize_t size = pread(fd, &header, sizeof header, 0);
    *end = sizeof header;
    if (size == 0)
        return TRUE;
    if (size != sizeof header || !trace_header_is_intact(&header) ||
        header.version != TRACE_VERSION)
        return FALSE;
    for (ChunkHeader chunk; *end < header.finished_size; *end += chunk.size) {
        if (pread(fd, &chunk, sizeof chunk, (off_t)*end) != sizeof chunk ||
            !chunk_frame_is_intact(&chunk) || !chunk_label_is_intact(&chunk))
            return FALSE;
        if (process_key_of_visits(chunk.label.process) == process_key_of_visits(*key))
            *key = MAX(*key, chunk.label.process + 1);
    }
    return *end == header.finished_size && (off_t)*end <= lseek(fd, 0, SEEK_END);
}

static gboolean write_header(int fd, guint64 size)
{
    TraceHeader header = trace_header_make(TRACE_WRITER_RECORDER, 0, size);
    return trace_file_write(fd, &header, sizeof header, 0);
}

/* The header comes last, so that the next visit replaces one that was cut short by a kill. */
static gboolean copy_chunks(int fd, guint64 end, GMappedFile *visit, guint64 key)
{
    char *bytes = g_mapped_file_get_contents(visit);
    gsize size = g_mapped_file_get_length(visit);
    if (ftruncate(fd, (off_t)end) != 0 || !write_header(fd, end))
        return FALSE;
    for (gsize at = sizeof(TraceHeader); at + sizeof(ChunkHeader) <= size;) {
        ChunkHeader *chunk = (ChunkHeader *)(bytes + at);
        if (!chunk_frame_is_intact(chunk) || (at += chunk->size) > size) {
            errno = EIO;
            return FALSE;
        }
        if (!chunk->label.process)
            continue;
        ChunkLabel label = chunk->label;
        guint64 lengths = chunk->lengths;
        label.process = key;
        chunk_open(chunk, &label);
        chunk->lengths = lengths;
        chunk_seal(chunk);
        if (!trace_file_write(fd, chunk, chunk->size, end))
            return FALSE;
        end += chunk->size;
    }
    return write_header(fd, end);
}

gboolean visits_append(int fd, const char *path, const char *visit_path, guint64 identity,
                       GError **error)
{
    guint64 end;
    guint64 key = process_key_of_visits(identity) + 1;
    if (!survey(fd, &end, &key))
        return fail(error, "%s is in the way: it is unfinished or damaged; move it", path);
    g_autoptr(GMappedFile) visit = g_mapped_file_new(visit_path, TRUE, error);
    if (!visit)
        return FALSE;
    if (copy_chunks(fd, end, visit, key))
        return TRUE;
    fail_errno(error, path);
    (void)!ftruncate(fd, end > sizeof(TraceHeader) ? (off_t)end : 0);
    return FALSE;
}
