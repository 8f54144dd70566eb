#include "read/mlpd/format.h"

#include <string.h>

/* An event's first byte: its type in the low half, and what varies it in the high half. */
enum {
    ALLOCATION = 0x00,
    ALLOCATION_WITH_STACK = 0x10,
    GC_EVENT = 0x11,
    GC_RESIZE = 0x21,
    GC_MOVES = 0x31,
    HANDLE_MADE = 0x41,
    HANDLE_FREED = 0x51,
    HANDLE_MADE_WITH_STACK = 0x61,
    HANDLE_FREED_WITH_STACK = 0x71,
    FINALIZING = 0x81,
    FINALIZED = 0x91,
    OBJECT_FINALIZING = 0xa1,
    OBJECT_FINALIZED = 0xb1,
    NAMING = 0x02,
    LOAD = 0x22,
    UNLOAD = 0x42,
    LEAVE = 0x13,
    ENTER = 0x23,
    LEAVE_BY_EXCEPTION = 0x33,
    COMPILE = 0x43,
    THROW = 0x04,
    THROW_WITH_STACK = 0x84,
    CLAUSE = 0x14,
    MONITOR = 0x05,
    HEAP_START = 0x06,
    HEAP_END = 0x16,
    HEAP_OBJECT = 0x26,
    HEAP_ROOTS = 0x36,
    ROOT_REGION = 0x46,
    ROOT_REGION_GONE = 0x56,
    SAMPLE = 0x07,
    SYMBOL = 0x17,
    BINARY = 0x27,
    COUNTER_NAMES = 0x37,
    COUNTER_VALUES = 0x47,
    JIT_HELPER = 0x18,
    COVERED_ASSEMBLY = 0x09,
    COVERED_METHOD = 0x19,
    COVERED_STATEMENT = 0x29,
    COVERED_CLASS = 0x39,
    SYNC_POINT = 0x0a,
    AOT_ID = 0x1a,
    HAS_STACK = 0x80,
};

enum {
    OF_CLASS = 1,
    OF_IMAGE,
    OF_ASSEMBLY,
    OF_DOMAIN,
    OF_THREAD,
    OF_CONTEXT,
    OF_VTABLE
};

enum {
    COUNTER_DOUBLE = 5,
    COUNTER_TEXT = 6,
    PERFORMANCE_COUNTERS = 1 << 15,
    NAMED_TRAMPOLINE = 5,
};

typedef struct {
    ByteCursor in;
    guint version;
    guint64 pointer_base;
    guint64 object_base;
    guint64 method;
    guint64 *detail; /* where the next detail goes; each needs a byte or more of input */
} Parser;

static guint64 take_pointer(Parser *parser)
{
    return parser->pointer_base + take_signed_varint(&parser->in);
}

static guint64 take_object(Parser *parser)
{
    return (parser->object_base + take_signed_varint(&parser->in)) << 3;
}

static inline guint64 take_method(Parser *parser)
{
    return parser->method += take_signed_varint(&parser->in);
}

static guint64 take_text(Parser *parser)
{
    return (guintptr)take_string(&parser->in);
}

/* Takes the number of items that follow. Each needs a byte or more, which bounds it. */
static guint64 take_count(Parser *parser)
{
    guint64 count = take_varint(&parser->in);
    return bytes_require(&parser->in, count <= bytes_left(parser->in)) ? count : 0;
}

/* In `fields`, n is a number, b a byte and t a text. */
static void skip(Parser *parser, const char *fields)
{
    for (; *fields; fields++)
        (void)(*fields == 'n'   ? take_varint(&parser->in)
               : *fields == 'b' ? take_byte(&parser->in)
                                : take_text(parser));
}

/* Adds a detail to the event that is being parsed, and returns it. */
static guint64 keep(Parser *parser, guint64 detail)
{
    if (!parser->in.malformed)
        *parser->detail++ = detail;
    return detail;
}

static inline void keep_stack(Parser *parser, gboolean is_there)
{
    guint64 count = keep(parser, is_there ? take_count(parser) : 0);
    /* The loop works on a copy, which the compiler knows that the details cannot alias. */
    Parser local = *parser;
    for (guint64 i = 0; i < count; i++)
        local.detail[i] = take_method(&local);
    local.detail += local.in.malformed ? 0 : count;
    *parser = local;
}

/* Returns TRUE, which tells the caller that the event is kept. */
static gboolean found(MlpdEvent *event, MlpdKind kind, guint64 subject)
{
    event->kind = kind;
    event->subject = subject;
    return TRUE;
}

static gboolean parse_metadata(Parser *parser, guint code, MlpdEvent *event)
{
    guint of = take_byte(&parser->in);
    guint64 subject = take_pointer(parser);
    switch (of) {
    case OF_CLASS:
        skip(parser, "n");
        keep(parser, take_text(parser));
        return code == LOAD && found(event, MLPD_CLASS, subject);
    case OF_IMAGE:
        skip(parser, parser->version >= 16 && code == LOAD ? "tt" : "t");
        return FALSE;
    case OF_ASSEMBLY:
        skip(parser, parser->version >= 14 ? "nt" : "t");
        return FALSE;
    case OF_DOMAIN:
        skip(parser, code == NAMING ? "t" : "");
        return FALSE;
    case OF_THREAD:
        if (code == NAMING)
            keep(parser, take_text(parser));
        return found(event,
                     code == NAMING ? MLPD_THREAD_NAME
                     : code == LOAD ? MLPD_THREAD_START
                                    : MLPD_THREAD_END,
                     subject);
    case OF_CONTEXT:
        skip(parser, "n");
        return FALSE;
    case OF_VTABLE:
        skip(parser, "n");
        keep(parser, take_pointer(parser));
        return found(event, MLPD_VTABLE, subject);
    default:
        bytes_require(&parser->in, false);
        return FALSE;
    }
}

static gboolean parse_object(Parser *parser, MlpdEvent *event)
{
    found(event, MLPD_OBJECT, take_object(parser));
    keep(parser, take_pointer(parser));
    keep(parser, take_varint(&parser->in));
    skip(parser, parser->version >= 16 ? "b" : "");
    guint64 offset = 0;
    for (guint64 left = keep(parser, take_count(parser)); left > 0; left--) {
        keep(parser, offset += take_varint(&parser->in));
        keep(parser, take_object(parser));
    }
    return TRUE;
}

static gboolean parse_roots(Parser *parser, MlpdEvent *event)
{
    gboolean has_addresses = parser->version >= MLPD_VERSION_OF_VTABLES;
    found(event, MLPD_ROOTS, take_count(parser));
    skip(parser, has_addresses ? "" : "n");
    for (guint64 left = event->subject; left > 0; left--) {
        guint64 place = has_addresses ? take_pointer(parser) : 0;
        guint64 object = take_object(parser);
        if (!has_addresses) {
            place = parser->version == 13 ? take_byte(&parser->in) : take_varint(&parser->in);
            skip(parser, "n");
        }
        keep(parser, place);
        keep(parser, object);
    }
    return TRUE;
}

static gboolean parse_sample(Parser *parser, MlpdEvent *event)
{
    skip(parser, parser->version == 13 ? "b" : "");
    found(event, MLPD_SAMPLE, take_pointer(parser));
    guint64 innermost = 0;
    for (guint64 i = 0, count = take_count(parser); i < count; i++) {
        guint64 address = take_pointer(parser);
        innermost = i == 0 ? address : innermost;
    }
    keep(parser, innermost);
    keep_stack(parser, TRUE);
    return TRUE;
}

static void skip_counters(Parser *parser, guint code)
{
    gboolean has_bytes = parser->version < 15;
    for (guint64 left = code == COUNTER_NAMES ? take_count(parser) : 0; left > 0; left--) {
        skip(parser, take_varint(&parser->in) == PERFORMANCE_COUNTERS ? "tt" : "t");
        skip(parser, has_bytes ? "bbbn" : "nnnn");
    }
    while (code == COUNTER_VALUES && take_varint(&parser->in) != 0) {
        guint64 type = has_bytes ? take_byte(&parser->in) : take_varint(&parser->in);
        skip(parser, type == COUNTER_DOUBLE   ? "bbbbbbbb"
                     : type != COUNTER_TEXT   ? "n"
                     : take_byte(&parser->in) ? "t"
                                              : "");
    }
}

static void skip_event(Parser *parser, guint code)
{
    static const char *const plain[256] = {
        [HANDLE_MADE] = "nnn",
        [HANDLE_MADE_WITH_STACK] = "nnn",
        [HANDLE_FREED] = "nn",
        [HANDLE_FREED_WITH_STACK] = "nn",
        [FINALIZING] = "",
        [FINALIZED] = "",
        [OBJECT_FINALIZING] = "n",
        [OBJECT_FINALIZED] = "n",
        [BINARY] = "nnnt",
        [COVERED_ASSEMBLY] = "tttnnn",
        [COVERED_METHOD] = "tttttnnn",
        [COVERED_STATEMENT] = "nnnnn",
        [COVERED_CLASS] = "ttnnn",
        [SYNC_POINT] = "b",
        [AOT_ID] = "t",
    };
    gboolean is_old = parser->version == 13;
    if (plain[code]) {
        skip(parser, plain[code]);
        keep_stack(parser, code == HANDLE_MADE_WITH_STACK || code == HANDLE_FREED_WITH_STACK);
    } else if (code == GC_MOVES) {
        for (guint64 left = take_count(parser); left > 0; left--)
            take_varint(&parser->in);
    } else if (code == CLAUSE) {
        skip(parser, "bn");
        take_method(parser);
        skip(parser, is_old ? "" : "n");
    } else if ((code & 0x0f) == MONITOR && (is_old || (code & ~(guint)HAS_STACK) == MONITOR)) {
        skip(parser, is_old ? "n" : "bn");
        keep_stack(parser, (code & HAS_STACK) != 0);
    } else if (code == JIT_HELPER) {
        skip(parser, take_byte(&parser->in) == NAMED_TRAMPOLINE + (guint)is_old ? "nnt" : "nn");
    } else if (code == COUNTER_NAMES || code == COUNTER_VALUES) {
        skip_counters(parser, code);
    } else {
        bytes_require(&parser->in, false);
    }
}

/* Returns whether the event is kept. */
static gboolean parse_event(Parser *parser, guint code, MlpdEvent *event)
{
    switch (code) {
    case ENTER:
    case LEAVE:
    case LEAVE_BY_EXCEPTION:
        return found(event, code == ENTER ? MLPD_ENTER : MLPD_LEAVE, take_method(parser));
    case ALLOCATION:
    case ALLOCATION_WITH_STACK:
        found(event, MLPD_ALLOCATION, take_pointer(parser));
        keep(parser, take_object(parser));
        keep(parser, take_varint(&parser->in));
        keep_stack(parser, code == ALLOCATION_WITH_STACK);
        return TRUE;
    case THROW:
    case THROW_WITH_STACK:
        found(event, MLPD_THROW, take_object(parser));
        keep_stack(parser, code == THROW_WITH_STACK);
        return TRUE;
    case COMPILE:
    case SYMBOL:
        if (code == COMPILE) {
            found(event, MLPD_METHOD, take_method(parser));
            keep(parser, take_pointer(parser));
        } else {
            found(event, MLPD_SYMBOL, take_pointer(parser));
        }
        keep(parser, take_varint(&parser->in));
        keep(parser, take_text(parser));
        return TRUE;
    case NAMING:
    case LOAD:
    case UNLOAD:
        return parse_metadata(parser, code, event);
    case SAMPLE:
        return parse_sample(parser, event);
    case GC_EVENT:
        found(event, MLPD_GC, take_byte(&parser->in));
        keep(parser, take_byte(&parser->in));
        return TRUE;
    case GC_RESIZE:
        return found(event, MLPD_HEAP_SIZE, take_varint(&parser->in));
    case HEAP_START:
    case HEAP_END:
        return found(event, code == HEAP_START ? MLPD_SNAPSHOT_START : MLPD_SNAPSHOT_END, 0);
    case HEAP_OBJECT:
        return parse_object(parser, event);
    case HEAP_ROOTS:
        return parse_roots(parser, event);
    case ROOT_REGION:
        found(event, MLPD_REGION, take_pointer(parser));
        keep(parser, take_varint(&parser->in));
        keep(parser, take_byte(&parser->in));
        keep(parser, take_pointer(parser));
        skip(parser, "t");
        return TRUE;
    case ROOT_REGION_GONE:
        found(event, MLPD_REGION, take_pointer(parser));
        keep(parser, 0);
        return TRUE;
    default:
        skip_event(parser, code);
        return FALSE;
    }
}

/* The rest of this file reads two numbers at once from a word of eight bytes. */
#define WORD_SIZE 8
#define MORE_BITS G_GUINT64_CONSTANT(0x8080808080808080)

static inline guint64 word_at(const guint8 *bytes)
{
    guint64 word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* `ends` has the high bit of each byte that ends a number. */
static inline guint size_to_first(guint64 ends)
{
    return (guint)__builtin_ctzll(ends) / 8 + 1;
}

static inline guint64 signed_bits(guint64 word, guint from, guint to)
{
    return (guint64)((gint64)(word << (64 - to)) >> (64 - to + from));
}

/* Packs the seven low bits of each byte side by side. */
static inline guint64 join_septets(guint64 bytes)
{
    bytes = (bytes & 0x007f007f007f007f) | (bytes & 0x7f007f007f007f00) >> 1;
    bytes = (bytes & 0x00003fff00003fff) | (bytes & 0x3fff00003fff0000) >> 2;
    return (bytes & 0x000000000fffffff) | (bytes & 0x0fffffff00000000) >> 4;
}

/* Parses a run of enters and leaves, which outnumber all other events. Their kinds and lengths are
 * as good as random, so no branch here depends on those. It stops at any other event, and at one
 * whose two numbers take more than eight bytes. It is not inlined, so that the loop has all the
 * registers. */
__attribute__((noinline)) static MlpdEvent *parse_short_calls(Parser *parser, MlpdEvent *event,
                                                              guint64 *time_ns)
{
    const guint8 *next = parser->in.next;
    guint64 method = parser->method;
    guint64 now_ns = *time_ns;
    /* The buffer's header lies before `next`, so this is still within the buffer. */
    for (const guint8 *last = parser->in.end - WORD_SIZE; next < last; event++) {
        guint code = *next;
        guint64 bytes = word_at(next + 1);
        guint64 ends = ~bytes & MORE_BITS;
        guint64 later_ends = ends & (ends - 1);
        if (((code - LEAVE) & ~(guint)(ENTER - LEAVE)) | !later_ends)
            break;
        guint time_bits = 7 * size_to_first(ends);
        guint size = size_to_first(later_ends);
        guint64 both = join_septets(bytes);
        now_ns += both & ((G_GUINT64_CONSTANT(1) << time_bits) - 1);
        method += signed_bits(both, time_bits, 7 * size);
        *event = (MlpdEvent){
            .time_ns = now_ns, .subject = method, .kind = code == ENTER ? MLPD_ENTER : MLPD_LEAVE};
        next += 1 + size;
    }
    parser->in.next = next;
    parser->method = method;
    *time_ns = now_ns;
    return event;
}

gboolean mlpd_buffer_parse(MlpdBuffer *buffer, ByteCursor bytes, guint version)
{
    if (bytes_left(bytes) > buffer->capacity) {
        mlpd_buffer_clear(buffer);
        *buffer = (MlpdBuffer){.events = g_new(MlpdEvent, bytes_left(bytes) / 2),
                               .details = g_new(guint64, bytes_left(bytes)),
                               .capacity = bytes_left(bytes)};
    }
    Parser parser = {.in = bytes, .version = version, .detail = buffer->details};
    take_bytes(&parser.in, 8); /* the magic and the length */
    guint64 time_ns = take_wide_le(&parser.in, 8);
    parser.pointer_base = take_wide_le(&parser.in, 8);
    parser.object_base = take_wide_le(&parser.in, 8);
    buffer->thread = take_wide_le(&parser.in, 8);
    parser.method = take_wide_le(&parser.in, 8);
    MlpdEvent *event = buffer->events;
    while (parser.in.next < parser.in.end) {
        event = parse_short_calls(&parser, event, &time_ns);
        if (parser.in.next == parser.in.end)
            break;
        guint code = *parser.in.next++;
        event->time_ns = time_ns += take_varint(&parser.in);
        event->details = (guint32)(parser.detail - buffer->details);
        gboolean is_kept = parse_event(&parser, code, event);
        if (parser.in.malformed)
            break;
        event += is_kept;
    }
    buffer->count = (gsize)(event - buffer->events);
    return !parser.in.malformed;
}

void mlpd_buffer_clear(MlpdBuffer *buffer)
{
    g_free(buffer->events);
    g_free(buffer->details);
    *buffer = (MlpdBuffer){0};
}
