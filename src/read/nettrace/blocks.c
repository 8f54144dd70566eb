#include "read/nettrace/blocks.h"

#include "base/dense.h"

enum {
    TAG_NULL = 1,
    TAG_END = 6,
    /* The runtime writes blocks of 100 KB, and version 6 has no room for a larger size. */
    LARGEST_BLOCK = 1 << 24,
    LONGEST_WRAPPING = 64,
    SEARCH_STEP = 1 << 14,
};

/* An object begins, and so does its type, which has none itself. */
#define OBJECT_LEAD "\5\5\1"
#define STREAM_LEAD NETTRACE_MAGIC "\x14"

static gsize read_at(const NettraceSource *source, void *bytes, gsize size, guint64 offset)
{
    size = (gsize)MIN(size, source->size - MIN(offset, source->size));
    return size ? source->read(source->state, bytes, size, offset) : 0;
}

NettraceHeaderState nettrace_stream_open(const NettraceSource *source, guint64 start,
                                         NettraceStream *stream)
{
    g_autofree guint8 *bytes = g_malloc(NETTRACE_MOST_HEADER_SIZE);
    *stream = (NettraceStream){source, start};
    return nettrace_header_parse(bytes, read_at(source, bytes, NETTRACE_MOST_HEADER_SIZE, start),
                                 &stream->header);
}

static gboolean starts_with(Span bytes, const char *text)
{
    return bytes.size >= strlen(text) && memcmp(bytes.bytes, text, strlen(text)) == 0;
}

static NettraceBlock load(const NettraceStream *stream, BlockKind kind, guint64 offset,
                          guint32 size, GArray *buffer)
{
    if (offset + size > stream->source->size)
        return (NettraceBlock){BLOCK_CUT, stream->source->size};
    guint8 *bytes = dense_reserve(buffer, size + 1);
    if (read_at(stream->source, bytes, size, offset) != size)
        return (NettraceBlock){BLOCK_CUT, stream->source->size};
    return (NettraceBlock){kind, offset + size, {bytes, bytes + size, stream->header.pointer_size}};
}

static BlockKind kind_named(Span name)
{
    static const char *const names[] = {[BLOCK_EVENTS] = "EventBlock",
                                        [BLOCK_METADATA] = "MetadataBlock",
                                        [BLOCK_SEQUENCE_POINT] = "SPBlock",
                                        [BLOCK_STACKS] = "StackBlock"};
    for (guint kind = 0; kind < G_N_ELEMENTS(names); kind++) {
        if (names[kind] && name.size == strlen(names[kind]) && starts_with(name, names[kind]))
            return kind;
    }
    return BLOCK_DAMAGED;
}

typedef struct {
    BlockKind kind;
    guint64 content_at;
    guint32 size;
} Wrapping;

static Wrapping unwrap(const NettraceStream *stream, Span head, guint64 offset)
{
    Fields fields = {head.bytes, head.bytes + head.size};
    Span lead = fields_bytes(&fields, strlen(OBJECT_LEAD) + 2 * sizeof(guint32));
    BlockKind kind = kind_named(fields_bytes(&fields, fields_word(&fields)));
    gboolean is_closed = fields_number(&fields, 1) == TAG_END;
    guint32 size = fields_word(&fields);
    if (!starts_with(lead, OBJECT_LEAD) || !is_closed || fields.is_short || size > LARGEST_BLOCK)
        kind = head.size < LONGEST_WRAPPING && fields.is_short ? BLOCK_CUT : BLOCK_DAMAGED;
    guint64 content_at = offset + (guint64)(fields.next - head.bytes);
    return (Wrapping){kind, content_at + (stream->start - content_at) % 4, size};
}

/* Of the next object or stream; else the end. */
static guint64 find_next_start(const NettraceStream *stream, guint64 offset)
{
    guint8 bytes[SEARCH_STEP + LONGEST_WRAPPING];
    for (gsize size; (size = read_at(stream->source, bytes, sizeof bytes, offset)) > 0;
         offset += SEARCH_STEP) {
        for (gsize i = 0; i < MIN(size, SEARCH_STEP); i++) {
            Span head = {bytes + i, MIN(size - i, LONGEST_WRAPPING)};
            if (starts_with(head, STREAM_LEAD) ||
                (starts_with(head, OBJECT_LEAD) && unwrap(stream, head, 0).kind < BLOCK_CUT))
                return offset + i;
        }
    }
    return stream->source->size;
}

static NettraceBlock wrapped_block_at(const NettraceStream *stream, guint64 offset, GArray *buffer)
{
    guint8 bytes[LONGEST_WRAPPING];
    Span head = {bytes, read_at(stream->source, bytes, sizeof bytes, offset)};
    if (starts_with(head, STREAM_LEAD))
        return (NettraceBlock){BLOCK_CUT, offset};
    /* One damaged byte must not pass for the end. */
    if (head.size > 0 && bytes[0] == TAG_NULL &&
        (head.size == 1 || starts_with(span_from(head, 1), NETTRACE_MAGIC)))
        return (NettraceBlock){BLOCK_END, offset + 1};
    Wrapping wrapping = unwrap(stream, head, offset);
    gboolean is_cut = wrapping.kind == BLOCK_CUT;
    if (wrapping.kind < BLOCK_CUT) {
        guint8 tag = 0;
        is_cut = read_at(stream->source, &tag, 1, wrapping.content_at + wrapping.size) == 0;
        if (tag == TAG_END) {
            NettraceBlock block =
                load(stream, wrapping.kind, wrapping.content_at, wrapping.size, buffer);
            block.end += block.kind != BLOCK_CUT;
            return block;
        }
    }
    guint64 next = find_next_start(stream, offset + 1);
    return (NettraceBlock){is_cut && next == stream->source->size ? BLOCK_CUT : BLOCK_DAMAGED,
                           next};
}

NettraceBlock nettrace_block_at(const NettraceStream *stream, guint64 offset, GArray *buffer)
{
    if (stream->header.version <= NETTRACE_LAST_WRAPPED_VERSION)
        return wrapped_block_at(stream, offset, buffer);
    guint32 head;
    if (read_at(stream->source, &head, sizeof head, offset) != sizeof head)
        return (NettraceBlock){BLOCK_CUT, stream->source->size};
    return load(stream, head >> 24, offset + sizeof head, head & (LARGEST_BLOCK - 1), buffer);
}
