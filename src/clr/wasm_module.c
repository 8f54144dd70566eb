#include "clr/wasm_module.h"

#include "format/varint.h"

enum {
    WASM_MAGIC = 0x6d736100,
    HEADER_SIZE = 8,
    DATA_SECTION = 11,
    PASSIVE_SEGMENT = 1,
};

gboolean wasm_module_recognises(Span file)
{
    return span_number(file, 0, 4) == WASM_MAGIC;
}

static guint32 take_number(Span *rest)
{
    guint64 number;
    gsize size = varint_get(rest->bytes, rest->size, &number);
    *rest = size ? span_from(*rest, size) : (Span){0};
    return (guint32)number;
}

static Span take_sized(Span *rest)
{
    guint32 size = take_number(rest);
    Span bytes = span_part(*rest, 0, size);
    *rest = span_from(*rest, size);
    return bytes;
}

static Span find_section(Span file, guint32 wanted)
{
    for (Span rest = span_from(file, HEADER_SIZE); rest.size;) {
        guint32 kind = take_number(&rest);
        Span section = take_sized(&rest);
        if (kind == wanted)
            return section;
    }
    return (Span){0};
}

Span wasm_module_data(Span file, guint index)
{
    Span rest = find_section(file, DATA_SECTION);
    guint32 count = take_number(&rest);
    for (guint i = 0; i < count && take_number(&rest) == PASSIVE_SEGMENT; i++) {
        Span segment = take_sized(&rest);
        if (i == index)
            return segment;
    }
    return (Span){0};
}
