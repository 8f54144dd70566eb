#include "read/mlpd/file.h"

#include "base/error.h"

#include <string.h>
#include <unistd.h>

enum {
    LONGEST_HEADER = 1 << 16,
    /* The profiler's buffers have 64 KiB, unless one event needs more. */
    LONGEST_BUFFER = 16 << 20,
    SEARCH_BLOCK = 1 << 16,
    MAJOR_WITH_START_TIME = 3,
};

static ByteCursor read_at(const Input *input, GByteArray *bytes, guint64 offset, guint size)
{
    g_byte_array_set_size(bytes, MAX(bytes->len, size));
    ssize_t got = pread(input->fd, bytes->data, size, (off_t)offset);
    return bytes_of(bytes->data, (gsize)MAX(got, 0));
}

gboolean mlpd_header_read(const Input *input, MlpdHeader *header, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    ByteCursor head = read_at(input, bytes, 0, LONGEST_HEADER);
    guint version = peek_le(head, 6, 1);
    if (bytes_left(head) > 6 && (version < MLPD_OLDEST_VERSION || version > MLPD_NEWEST_VERSION))
        return fail(error,
                    "%s: a .mlpd of data version %u; jitwick reads %d to %d (Mono 4.8 and later)",
                    input->name, version, MLPD_OLDEST_VERSION, MLPD_NEWEST_VERSION);
    gboolean has_start = peek_le(head, 4, 1) >= MAJOR_WITH_START_TIME;
    ByteCursor in = bytes_from(head, 16);
    *header = (MlpdHeader){.version = version, .start_ns = has_start ? take_wide_le(&in, 8) : 0};
    take_bytes(&in, 8); /* the timer's overhead, and flags */
    header->pid = take_le(&in, 4);
    take_bytes(&in, 2); /* the port */
    ByteCursor options = take_bytes(&in, take_le(&in, 4));
    take_bytes(&in, take_le(&in, 4)); /* the processor */
    take_bytes(&in, take_le(&in, 4)); /* the system */
    if (in.malformed)
        return fail(error, "%s: the .mlpd's header is cut short or damaged", input->name);
    const char *text = (const char *)options.next;
    header->options =
        symbols_text(input->profile->symbols, text, (gssize)strnlen(text, bytes_left(options)));
    header->size = (guint64)(in.next - head.next);
    return TRUE;
}

MlpdCursor mlpd_cursor_make(const Input *input, const MlpdHeader *header, gboolean is_silent)
{
    return (MlpdCursor){.input = input,
                        .version = header->version,
                        .is_silent = is_silent,
                        .start = header->size,
                        .offset = header->size,
                        .file_size = (guint64)lseek(input->fd, 0, SEEK_END),
                        .bytes = g_byte_array_new()};
}

void mlpd_cursor_clear(MlpdCursor *cursor)
{
    mlpd_buffer_clear(&cursor->buffer);
    g_byte_array_unref(cursor->bytes);
}

static guint64 find_next_magic(MlpdCursor *cursor, guint64 offset)
{
    const guint32 magic = GUINT32_TO_LE(MLPD_BUFFER_MAGIC);
    for (ByteCursor block; bytes_left(block = read_at(cursor->input, cursor->bytes, offset,
                                                      SEARCH_BLOCK)) >= sizeof magic;
         offset += bytes_left(block) - (sizeof magic - 1)) {
        const guint8 *found = memmem(block.next, bytes_left(block), &magic, sizeof magic);
        if (found)
            return offset + (guint64)(found - block.next);
    }
    return cursor->file_size;
}

typedef enum {
    BUFFER_GOOD,
    BUFFER_BAD,
    BUFFER_CUT, /* its whole events are parsed */
} BufferState;

static BufferState load_buffer(MlpdCursor *cursor, guint64 *end)
{
    ByteCursor head =
        read_at(cursor->input, cursor->bytes, cursor->offset, MLPD_BUFFER_HEADER_SIZE);
    cursor->buffer.count = 0;
    if (bytes_left(head) < MLPD_BUFFER_HEADER_SIZE)
        return BUFFER_CUT;
    guint32 length = peek_le(head, 4, 4);
    if (peek_le(head, 0, 4) != MLPD_BUFFER_MAGIC || length > LONGEST_BUFFER)
        return BUFFER_BAD;
    *end = cursor->offset + MLPD_BUFFER_HEADER_SIZE + length;
    /* A length past the end is damage if another buffer follows. */
    if (*end > cursor->file_size && find_next_magic(cursor, cursor->offset + 1) < cursor->file_size)
        return BUFFER_BAD;
    ByteCursor bytes =
        read_at(cursor->input, cursor->bytes, cursor->offset, MLPD_BUFFER_HEADER_SIZE + length);
    gboolean parses = bytes_left(bytes) >= MLPD_BUFFER_HEADER_SIZE &&
                      mlpd_buffer_parse(&cursor->buffer, bytes, cursor->version);
    return *end > cursor->file_size ? BUFFER_CUT : parses ? BUFFER_GOOD : BUFFER_BAD;
}

gboolean mlpd_cursor_next(MlpdCursor *cursor)
{
    const Input *input = cursor->input;
    cursor->follows_damage = FALSE;
    while (cursor->offset < cursor->file_size) {
        guint64 start = cursor->start = cursor->offset;
        guint64 end = 0;
        BufferState state = load_buffer(cursor, &end);
        cursor->is_cut = state == BUFFER_CUT;
        cursor->offset = state == BUFFER_GOOD  ? end
                         : state == BUFFER_CUT ? cursor->file_size
                                               : find_next_magic(cursor, start + 1);
        if (state == BUFFER_CUT && !cursor->is_silent)
            profile_loss(input->profile,
                         "%s: byte %" G_GUINT64_FORMAT ": the file is cut short within a buffer",
                         input->name, cursor->file_size);
        if (state != BUFFER_BAD)
            return TRUE;
        cursor->follows_damage = TRUE;
        if (!cursor->is_silent)
            profile_loss(input->profile,
                         "%s: byte %" G_GUINT64_FORMAT ": a damaged buffer; %" G_GUINT64_FORMAT
                         " bytes are skipped",
                         input->name, start, cursor->offset - start);
    }
    return FALSE;
}
