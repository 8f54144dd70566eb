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

/* Up to version 5, each block is wrapped in an object that starts with these three tags. */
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

static NettraceBlock load(const NettraceStream *stream, BlockKind kind, guint64 offset,
                          guint32 size, GArray *buffer)
{
    if (offset + size > stream->source->size)
        return (NettraceBlock){BLOCK_CUT, stream->source->size};
    guint8 *bytes = dense_reserve(buffer, size + 1);
    if (read_at(stream->source, bytes, size, offset) != size)
        return (NettraceBlock){BLOCK_CUT, stream->source->size};
    return (NettraceBlock){.kind = kind, .end = offset + size, .fields = bytes_of(bytes, size)};
}

static BlockKind kind_named(ByteCursor name)
{
    static const char *const names[] = {[BLOCK_EVENTS] = "EventBlock",
                                        [BLOCK_METADATA] = "MetadataBlock",
                                        [BLOCK_SEQUENCE_POINT] = "SPBlock",
                                        [BLOCK_STACKS] = "StackBlock"};
    for (guint kind = 0; kind < G_N_ELEMENTS(names); kind++) {
        if (names[kind] && bytes_equal(name, names[kind]))
            return kind;
    }
    return BLOCK_DAMAGED;
}

typedef struct {
    BlockKind kind;
    guint64 content_at;
    guint32 size;
} Wrapping;

static Wrapping unwrap(const NettraceStream *stream, ByteCursor head, guint64 offset)
{
    ByteCursor fields = head;
    ByteCursor lead = take_bytes(&fields, strlen(OBJECT_LEAD) + 2 * sizeof(guint32));
    BlockKind kind = kind_named(take_bytes(&fields, take_le(&fields, 4)));
    gboolean is_closed = take_byte(&fields) == TAG_END;
    guint32 size = take_le(&fields, 4);
    if (!bytes_start_with(lead, OBJECT_LEAD) || !is_closed || fields.malformed ||
        size > LARGEST_BLOCK)
        kind = bytes_left(head) < LONGEST_WRAPPING && fields.malformed ? BLOCK_CUT : BLOCK_DAMAGED;
    guint64 content_at = offset + (guint64)(fields.next - head.next);
    return (Wrapping){kind, content_at + (stream->start - content_at) % 4, size};
}

/* Returns the offset of the next block or stream, or else of the end of the file. */
static guint64 find_next_start(const NettraceStream *stream, guint64 offset)
{
    guint8 bytes[SEARCH_STEP + LONGEST_WRAPPING];
    for (gsize size; (size = read_at(stream->source, bytes, sizeof bytes, offset)) > 0;
         offset += SEARCH_STEP) {
        for (gsize i = 0; i < MIN(size, SEARCH_STEP); i++) {
            ByteCursor head = bytes_of(bytes + i, MIN(size - i, LONGEST_WRAPPING));
            if (bytes_start_with(head, STREAM_LEAD) ||
                (bytes_start_with(head, OBJECT_LEAD) && unwrap(stream, head, 0).kind < BLOCK_CUT))
                return offset + i;
        }
    }
    return stream->source->size;
}

static NettraceBlock wrapped_block_at(const NettraceStream *stream, guint64 offset, GArray *buffer)
{
    guint8 bytes[LONGEST_WRAPPING];
    ByteCursor head = bytes_of(bytes, read_at(stream->source, bytes, sizeof bytes, offset));
    if (bytes_start_with(head, STREAM_LEAD))
        return (NettraceBlock){BLOCK_CUT, offset};
    /* One damaged byte must not pass for the end. */
    if (bytes_left(head) > 0 && bytes[0] == TAG_NULL &&
        (bytes_left(head) == 1 || bytes_start_with(bytes_from(head, 1), NETTRACE_MAGIC)))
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
