/* The kinds of field that only a .nettrace has. The others are read with format/bytes.h. */
#pragma once

#include "base/text.h"

/* An address or a handle in the traced process, whose pointers have 4 or 8 bytes. */
static inline guint64 take_pointer(ByteCursor *in, guint pointer_size)
{
    return pointer_size == 8 ? take_wide_le(in, 8) : take_le(in, 4);
}

/* Takes UTF-16 and the zero that ends it, and returns the bytes before that zero. */
static inline ByteCursor take_utf16(ByteCursor *in)
{
    gsize size = 0;
    while (size + 2 <= bytes_left(*in) && (in->next[size] | in->next[size + 1]))
        size += 2;
    ByteCursor text = take_bytes(in, size);
    take_bytes(in, 2);
    return text;
}

/* The same as UTF-8, which the caller frees. */
static inline char *take_utf16_as_text(ByteCursor *in)
{
    return text_from_utf16(take_utf16(in));
}
