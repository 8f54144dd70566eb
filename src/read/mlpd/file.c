#include "read/mlpd/file.h"

#include "base/error.h"

#include <string.h>
#include <unistd.h>

enum {
    LONGEST_HEADER = 1 << 16,
    /* The profiler's are 64 KiB, unless one event needs more. */
    LONGEST_BUFFER = 16 << 20,
    SEARCH_BLOCK = 1 << 16,
    MAJOR_WITH_START_TIME = 3,
};

static Span read_at(const Input *input, GByteArray *bytes, guint64 offset, guint size)
{
    g_byte_array_set_size(bytes, MAX(bytes->len, size));
    ssize_t got = pread(input->fd, bytes->data, size, (off_t)offset);
    return (Span){bytes->data, (gsize)MAX(got, 0)};
}

gboolean mlpd_header_read(const Input *input, MlpdHeader *header, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    Span head = read_at(input, bytes, 0, LONGEST_HEADER);
    guint version = span_number(head, 6, 1);
    if (head.size > 6 && (version < MLPD_OLDEST_VERSION || version > MLPD_NEWEST_VERSION))
        return fail(error,
                    "%s: a .mlpd of data version %u; jitwick reads %d to %d (Mono 4.8 and later)",
                    input->name, version, MLPD_OLDEST_VERSION, MLPD_NEWEST_VERSION);
    gboolean has_start = span_number(head, 4, 1) >= MAJOR_WITH_START_TIME;
    guint64 at = has_start ? 32 : 24;
    *header =
        (MlpdHeader){version, has_start ? span_wide_number(head, 16) : 0, span_number(head, at, 4)};
    at += 6;
    Span options = span_part(head, at + 4, span_number(head, at, 4));
    /* The options, the processor and the system. */
    for (int text = 0; text < 3; text++)
        at += 4 + (guint64)span_number(head, at, 4);
    if (at > head.size)
        return fail(error, "%s: the .mlpd's header is cut short or damaged", input->name);
    header->options =
        symbols_text(input->profile->symbols, options.size ? (const char *)options.bytes : "",
                     options.size ? (gssize)strnlen((const char *)options.bytes, options.size) : 0);
    header->size = at;
    return TRUE;
}

MlpdCursor mlpd_cursor_make(const Input *input, const MlpdHeader *header, gboolean is_silent)
{
    return (MlpdCursor){input,
                        header->version,
                        is_silent,
                        header->size,
                        header->size,
                        (guint64)lseek(input->fd, 0, SEEK_END),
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
    for (Span block;
         (block = read_at(cursor->input, cursor->bytes, offset, SEARCH_BLOCK)).size >= sizeof magic;
         offset += block.size - (sizeof magic - 1)) {
        const guint8 *found = memmem(block.bytes, block.size, &magic, sizeof magic);
        if (found)
            return offset + (guint64)(found - block.bytes);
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
    Span head = read_at(cursor->input, cursor->bytes, cursor->offset, MLPD_BUFFER_HEADER_SIZE);
    cursor->buffer.count = 0;
    if (head.size < MLPD_BUFFER_HEADER_SIZE)
        return BUFFER_CUT;
    guint32 length = span_number(head, 4, 4);
    if (span_number(head, 0, 4) != MLPD_BUFFER_MAGIC || length > LONGEST_BUFFER)
        return BUFFER_BAD;
    *end = cursor->offset + MLPD_BUFFER_HEADER_SIZE + length;
    /* A length past the end is damage if another buffer follows. */
    if (*end > cursor->file_size && find_next_magic(cursor, cursor->offset + 1) < cursor->file_size)
        return BUFFER_BAD;
    Span bytes =
        read_at(cursor->input, cursor->bytes, cursor->offset, MLPD_BUFFER_HEADER_SIZE + length);
    gboolean parses = bytes.size >= MLPD_BUFFER_HEADER_SIZE &&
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
