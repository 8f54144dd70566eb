#include "clr/wasm_module.h"

enum {
    WASM_MAGIC = 0x6d736100,
    HEADER_SIZE = 8,
    DATA_SECTION = 11,
    PASSIVE_SEGMENT = 1,
};

gboolean wasm_module_recognises(ByteCursor file)
{
    return peek_le(file, 0, 4) == WASM_MAGIC;
}

static ByteCursor take_sized(ByteCursor *rest)
{
    return take_bytes(rest, take_varint(rest));
}

static ByteCursor find_section(ByteCursor file, guint32 wanted)
{
    for (ByteCursor rest = bytes_from(file, HEADER_SIZE); bytes_left(rest) > 0;) {
        guint64 kind = take_varint(&rest);
        ByteCursor section = take_sized(&rest);
        if (kind == wanted)
            return section;
    }
    return (ByteCursor){0};
}

ByteCursor wasm_module_data(ByteCursor file, guint index)
{
    ByteCursor rest = find_section(file, DATA_SECTION);
    guint64 count = take_varint(&rest);
    for (guint i = 0; i < count && take_varint(&rest) == PASSIVE_SEGMENT; i++) {
        ByteCursor segment = take_sized(&rest);
        if (i == index)
            return segment;
    }
    return (ByteCursor){0};
}
