#include "read/jfr/chunk.h"

#include "base/dense.h"
#include "model/events.h"

#include <errno.h>
#include <unistd.h>

enum {
    WINDOW_SIZE = 128 << 10,
    SMALLEST_WINDOW = 2 << 10,
    LONGEST_NUMBER = 9,
    LONGEST_RECORD_HEAD = 2 * LONGEST_NUMBER,
    /* No event that is read comes near it, so a larger size is damage. */
    LARGEST_EVENT = 16 << 20,
};

typedef struct {
    gboolean is_sound;
    guint64 size;
    guint64 constants_at;
    guint64 metadata_at;
    guint64 start_unix_ns;
    guint64 duration_ns;
    guint64 start_ticks;
    guint64 ticks_per_second;
    guint8 generation; /* counts the JDK's flushes, and is 0 once it has finished */
} Header;

void jfr_file_clear(JfrFile *file)
{
    g_free(file->window);
}

static gsize read_at(JfrFile *file, guint8 *bytes, gsize size, guint64 offset)
{
    gsize done = 0;
    for (ssize_t got = 1; got > 0 && done < size; done += (gsize)MAX(got, 0)) {
        got = pread(file->fd, bytes + done, size - done, (off_t)(offset + done));
        if (got < 0 && !file->read_errno)
            file->read_errno = errno;
    }
    return done;
}

static void move_window(JfrFile *file, guint64 offset, gsize size)
{
    guint64 wanted =
        offset <= file->wanted_end ? file->wanted_end - offset + SMALLEST_WINDOW : WINDOW_SIZE;
    size = MAX(size, MIN(wanted, WINDOW_SIZE));
    if (size > file->capacity)
        file->window = g_realloc(file->window, file->capacity = size);
    file->window_start = offset;
    file->window_size = read_at(file, file->window, size, offset);
}

static inline gboolean is_in_window(const JfrFile *file, guint64 offset, gsize size)
{
    return offset >= file->window_start && offset + size <= file->window_start + file->window_size;
}

/* Fewer than `size` where the file ends. */
static inline ByteCursor bytes_at(JfrFile *file, guint64 offset, gsize size)
{
    if (!is_in_window(file, offset, size))
        move_window(file, offset, size);
    gsize skipped = (gsize)(offset - file->window_start);
    return bytes_of(file->window + skipped, MIN(size, file->window_size - skipped));
}

static Header take_header(ByteCursor in)
{
    gboolean has_magic = take_be(&in, JFR_MAGIC_SIZE) == ('F' << 24 | 'L' << 16 | 'R' << 8);
    guint major = take_be(&in, 2);
    guint minor = take_be(&in, 2);
    Header header = {.size = take_wide_be(&in, 8)};
    header.constants_at = take_wide_be(&in, 8);
    header.metadata_at = take_wide_be(&in, 8);
    header.start_unix_ns = take_wide_be(&in, 8);
    header.duration_ns = take_wide_be(&in, 8);
    header.start_ticks = take_wide_be(&in, 8);
    header.ticks_per_second = take_wide_be(&in, 8);
    header.generation = take_byte(&in);
    guint flags = take_be(&in, 3);
    header.is_sound =
        has_magic && !in.malformed && major == JFR_VERSION && minor < 256 && flags < 256;
    return header;
}

static Header header_at(JfrFile *file, guint64 offset)
{
    return take_header(bytes_at(file, offset, JFR_HEADER_SIZE));
}

guint64 jfr_find_chunk(JfrFile *file, guint64 from)
{
    const gsize step = 4096;
    while (from + JFR_HEADER_SIZE <= file->size && !header_at(file, from).is_sound) {
        ByteCursor rest = bytes_at(file, ++from, step + JFR_MAGIC_SIZE);
        const guint8 *magic = memmem(rest.next, bytes_left(rest), JFR_MAGIC, JFR_MAGIC_SIZE);
        from += magic ? (gsize)(magic - rest.next) : step;
    }
    return from + JFR_HEADER_SIZE <= file->size ? from : file->size;
}

static inline gboolean take_record(ByteCursor *in, guint64 at, guint64 limit, JfrRecord *record)
{
    const guint8 *start = in->next;
    guint64 size = jfr_take_number(in);
    record->type = jfr_take_number(in);
    record->start = at;
    record->fields_at = at + (guint64)(in->next - start);
    record->end = at + size;
    return !in->malformed && size <= limit - at && record->fields_at <= record->end;
}

gboolean jfr_record_at(JfrFile *file, const JfrChunk *chunk, guint64 at, JfrRecord *record)
{
    if (at < chunk->start + JFR_HEADER_SIZE || at >= chunk->end)
        return FALSE;
    ByteCursor head = bytes_at(file, at, LONGEST_RECORD_HEAD);
    return take_record(&head, at, chunk->end, record);
}

/* Each record of constants tells how far back the one before it is. */
static void follow_constants(JfrFile *file, JfrChunk *chunk, guint64 at)
{
    for (guint64 limit = chunk->end; at >= chunk->start + JFR_HEADER_SIZE && at < limit;) {
        guint8 head[LONGEST_RECORD_HEAD + 3 * LONGEST_NUMBER];
        ByteCursor in = bytes_of(head, read_at(file, head, sizeof head, at));
        JfrRecord record;
        if (!take_record(&in, at, limit, &record) || record.type != JFR_CONSTANTS_RECORD)
            return;
        g_array_append_val(chunk->constants_at, at);
        jfr_take_number(&in); /* its time */
        jfr_take_number(&in); /* and duration */
        limit = at;
        at += jfr_take_number(&in);
    }
}

/* Java 8 and 11 fill in a header only when its chunk ends. Until then it has whatever was in their
 * buffer. async-profiler and later JDKs start with the times, and with zeros for the places. */
static gboolean is_filled_in(const Header *header)
{
    return header->size < LARGEST_AMOUNT && header->metadata_at < header->size &&
           header->constants_at < header->size && header->duration_ns < LARGEST_AMOUNT &&
           header->start_unix_ns < G_MAXINT64 / 2 && header->ticks_per_second > 0;
}

static void take_times(JfrChunk *chunk, const Header *header, const JfrChunk *previous)
{
    if (is_filled_in(header)) {
        chunk->start_unix_ns = (gint64)header->start_unix_ns;
        chunk->duration_ns = (gint64)header->duration_ns;
        chunk->start_ticks = header->start_ticks;
        chunk->ns_per_tick = 1e9 / (double)header->ticks_per_second;
    } else if (previous->ns_per_tick > 0) {
        double ticks = (double)previous->duration_ns / previous->ns_per_tick;
        chunk->start_unix_ns = previous->start_unix_ns + previous->duration_ns;
        chunk->start_ticks = previous->start_ticks + (guint64)MIN(ticks, (double)LARGEST_AMOUNT);
        chunk->ns_per_tick = previous->ns_per_tick;
    }
}

JfrChunk jfr_chunk_open(JfrFile *file, guint64 start, const JfrChunk *previous)
{
    Header header = header_at(file, start);
    gboolean has_size = is_filled_in(&header) && header.metadata_at >= JFR_HEADER_SIZE;
    guint64 stated_end = has_size ? start + header.size : G_MAXUINT64;
    gboolean ends_there = stated_end == file->size ||
                          (stated_end < file->size && header_at(file, stated_end).is_sound);
    JfrChunk chunk = {
        .start = start,
        .next = ends_there ? stated_end : jfr_find_chunk(file, start + JFR_HEADER_SIZE),
        .metadata_at = start + header.metadata_at,
        .constants_at = dense_new(guint64),
    };
    take_times(&chunk, &header, previous);
    chunk.end = MIN(stated_end, chunk.next);
    chunk.state = !has_size || header.generation ? JFR_CHUNK_UNFINISHED
                  : chunk.end < stated_end       ? JFR_CHUNK_CUT
                                                 : JFR_CHUNK_WHOLE;
    follow_constants(file, &chunk, start + header.constants_at);
    return chunk;
}

void jfr_chunk_clear(JfrChunk *chunk)
{
    g_array_unref(chunk->constants_at);
}

JfrWalk jfr_walk_start(JfrFile *file, const JfrChunk *chunk, JfrDamage *damage)
{
    return (JfrWalk){.file = file,
                     .chunk = chunk,
                     .at = chunk->start + JFR_HEADER_SIZE,
                     .limit = chunk->start + JFR_HEADER_SIZE,
                     .limits_left = chunk->constants_at->len,
                     .damage = damage};
}

static void skip_damage(JfrWalk *walk)
{
    gboolean is_the_cut = walk->limit == walk->chunk->end && walk->chunk->state != JFR_CHUNK_WHOLE;
    if (!is_the_cut)
        jfr_damage_add(walk->damage, walk->at, walk->limit);
    walk->at = walk->limit;
}

gboolean jfr_walk_next(JfrWalk *walk, JfrRecord *record)
{
    while (walk->at < walk->chunk->end) {
        if (walk->at == walk->limit) {
            walk->limit = walk->limits_left ? g_array_index(walk->chunk->constants_at, guint64,
                                                            --walk->limits_left)
                                            : walk->chunk->end;
            /* Constants are most of a file, and are copied or passed over. */
            walk->file->wanted_end = walk->limit;
            continue;
        }
        ByteCursor head = bytes_at(walk->file, walk->at, LONGEST_RECORD_HEAD);
        if (take_record(&head, walk->at, walk->limit, record)) {
            walk->at = record->end;
            return TRUE;
        }
        skip_damage(walk);
    }
    return FALSE;
}

ByteCursor jfr_record_fields(JfrFile *file, const JfrRecord *record)
{
    return bytes_at(file, record->fields_at, MIN(record->end - record->fields_at, LARGEST_EVENT));
}

GBytes *jfr_record_copy(JfrFile *file, const JfrRecord *record)
{
    gsize size = (gsize)(record->end - record->fields_at);
    if (size > 0 && is_in_window(file, record->fields_at, size))
        return g_bytes_new(bytes_at(file, record->fields_at, size).next, size);
    guint8 *bytes = g_try_malloc(size);
    if (!bytes && size && !file->read_errno)
        file->read_errno = ENOMEM;
    return g_bytes_new_take(bytes, bytes ? read_at(file, bytes, size, record->fields_at) : 0);
}
