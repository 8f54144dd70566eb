#include "read/wasm_module.h"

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

/* LEB128 */
static guint32 take_number(Span *rest)
{
    guint32 number = 0;
    for (guint shift = 0, byte = 0x80; byte & 0x80 && shift < 32; shift += 7) {
        byte = span_number(*rest, 0, 1);
        number |= (byte & 0x7f) << shift;
        *rest = span_from(*rest, 1);
    }
    return number;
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
