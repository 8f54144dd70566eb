#include "record/spool/map.h"

#include "base/error.h"
#include "format/trace/parts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The chunks are listed again until two looks agree. A look takes microseconds and filling a chunk
 * milliseconds, so the first two nearly always do. */
enum {
    MOST_LOOKS = 100
};

struct SpoolMap {
    char *path;
    int fd;
    guint8 *bytes;
    gsize mapped;
    gsize scanned;
    GArray *offsets; /* gsize: every chunk that may yet be filled */
};

SpoolMap *spool_map_open(const char *path, const char *open_path, guint64 run)
{
    int fd = open(open_path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    TraceHeader header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header || !trace_header_is_intact(&header) ||
        header.run != run) {
        close(fd);
        return NULL;
    }
    SpoolMap *map = g_new(SpoolMap, 1);
    *map = (SpoolMap){g_strdup(path), fd, .scanned = sizeof header,
                      .offsets = g_array_new(FALSE, FALSE, sizeof(gsize))};
    return map;
}

void spool_map_free(SpoolMap *map)
{
    if (map->bytes)
        munmap(map->bytes, map->mapped);
    close(map->fd);
    g_array_unref(map->offsets);
    g_free(map->path);
    g_free(map);
}

gboolean spool_map_owner_lives(const SpoolMap *map)
{
    return trace_file_is_locked(map->fd);
}

static gboolean map_whole_file(SpoolMap *map, GError **error)
{
    struct stat status;
    if (fstat(map->fd, &status) != 0)
        return fail_errno(error, map->path);
    gsize size = (gsize)status.st_size;
    if (size == map->mapped)
        return TRUE;
    if (size < map->mapped)
        return fail(error, "%s: something truncated it", map->path);
    /* Mapping afresh also lets go of the pages of chunks that were appended and moved. */
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, map->fd, 0);
    if (bytes == MAP_FAILED)
        return fail_errno(error, map->path);
    if (map->bytes)
        munmap(map->bytes, map->mapped);
    map->bytes = bytes;
    map->mapped = size;
    return TRUE;
}

static gboolean find_new_chunks(SpoolMap *map, GError **error)
{
    if (!map_whole_file(map, error))
        return FALSE;
    while (map->scanned + sizeof(ChunkHeader) <= map->mapped) {
        const ChunkHeader *chunk = (ChunkHeader *)(map->bytes + map->scanned);
        if (!chunk_frame_is_intact(chunk) || map->scanned + chunk->size > map->mapped)
            break;
        g_array_append_val(map->offsets, map->scanned);
        map->scanned += chunk->size;
    }
    return TRUE;
}

static ChunkHeader *chunk_at(const SpoolMap *map, gsize offset)
{
    return (ChunkHeader *)(map->bytes + offset);
}

static void clear_chunk(void *chunk)
{
    g_free(((SpoolChunk *)chunk)->copy);
}

static GArray *look(const SpoolMap *map)
{
    GArray *chunks = g_array_new(FALSE, TRUE, sizeof(SpoolChunk));
    g_array_set_clear_func(chunks, clear_chunk);
    for (guint i = 0; i < map->offsets->len; i++) {
        gsize offset = g_array_index(map->offsets, gsize, i);
        guint32 state = chunk_state(chunk_at(map, offset));
        if (state == CHUNK_FREE)
            continue;
        SpoolChunk chunk = {offset, chunk_at(map, offset)->label, state == CHUNK_OPEN};
        g_array_append_val(chunks, chunk);
    }
    return chunks;
}

static gboolean looks_agree(const GArray *first, const GArray *second)
{
    gboolean agree = first->len == second->len;
    for (guint i = 0; agree && i < first->len; i++) {
        const SpoolChunk *a = &g_array_index(first, SpoolChunk, i);
        const SpoolChunk *b = &g_array_index(second, SpoolChunk, i);
        agree = a->offset == b->offset && a->is_open == b->is_open &&
                memcmp(&a->label, &b->label, sizeof a->label) == 0;
    }
    return agree;
}

/* An open chunk goes before the copy that its agent is appending of it. */
static int compare_chunks(const void *a, const void *b)
{
    const SpoolChunk *left = a;
    const SpoolChunk *right = b;
    if (left->label.kind != right->label.kind)
        return left->label.kind < right->label.kind ? -1 : 1;
    if (left->label.thread != right->label.thread)
        return left->label.thread < right->label.thread ? -1 : 1;
    if (left->label.sequence != right->label.sequence)
        return left->label.sequence < right->label.sequence ? -1 : 1;
    return right->is_open - left->is_open;
}

GArray *spool_map_list(SpoolMap *map, GError **error)
{
    for (guint looks = 1; find_new_chunks(map, error); looks++) {
        g_autoptr(GArray) first = look(map);
        gsize scanned = map->scanned;
        g_autoptr(GArray) second = look(map);
        if (!find_new_chunks(map, error))
            break;
        if (looks == MOST_LOOKS || (scanned == map->scanned && looks_agree(first, second))) {
            g_array_sort(second, compare_chunks);
            return g_steal_pointer(&second);
        }
    }
    return NULL;
}

const ChunkHeader *spool_map_chunk(const SpoolMap *map, const SpoolChunk *chunk)
{
    return chunk->copy ? chunk->copy : chunk_at(map, chunk->offset);
}

gboolean spool_map_copy(const SpoolMap *map, SpoolChunk *chunk)
{
    const ChunkHeader *live = chunk_at(map, chunk->offset);
    gsize size = CLAMP(live->size, sizeof *live, map->mapped - chunk->offset) / sizeof(guint64);
    /* The copy goes forwards, a word at a time. So no count is torn, lengths are read before the
     * bytes that they cover, and counts before the ids that they belong to. */
    guint64 *words = g_new(guint64, size);
    for (gsize i = 0; i < size; i++)
        words[i] = __atomic_load_n((const guint64 *)live + i, __ATOMIC_ACQUIRE);
    chunk->copy = (ChunkHeader *)words;
    chunk->copy->size = (guint32)(size * sizeof *words);
    chunk->copy->state = CHUNK_OPEN;
    return chunk_state(live) != CHUNK_FREE &&
           memcmp(&live->label, &chunk->label, sizeof live->label) == 0;
}

/* An agent whose recorder is behind appends packed copies of its chunks. Those are recognised by
 * having no free space, which among its slots is true only of counters. */
static gboolean was_appended(const ChunkHeader *chunk)
{
    return chunk->label.second_lane && !chunk_has_counters(&chunk->label) &&
           chunk->size == chunk_packed_size(chunk->length[0], chunk->length[1]);
}

void spool_map_release(SpoolMap *map, const SpoolChunk *chunk, gboolean returns_space)
{
    ChunkHeader *live = chunk_at(map, chunk->offset);
    gboolean is_spent = returns_space && was_appended(live);
    chunk_set_state(live, CHUNK_FREE);
    if (!is_spent)
        return;
    fallocate(map->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              (off_t)(chunk->offset + sizeof *live), (off_t)(live->size - sizeof *live));
    for (guint i = map->offsets->len; i-- > 0;) {
        if (g_array_index(map->offsets, gsize, i) == chunk->offset)
            g_array_remove_index_fast(map->offsets, i);
    }
}
