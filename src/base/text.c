#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    SURROGATE_MASK = 0xfc00,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    REPLACEMENT_CHARACTER = 0xfffd,
};

gboolean text_is_marked_utf16(const guint8 *start)
{
    return (start[0] == 0xff && start[1] == 0xfe) || (start[0] == 0xfe && start[1] == 0xff);
}

GBytes *text_of_utf16_file(const void *bytes, gsize size, GError **error)
{
    gsize length;
    char *text = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", &(gsize){0}, &length, error);
    return text ? g_bytes_new_take(text, length) : NULL;
}

ByteCursor text_of_file(const void *bytes, gsize size)
{
    ByteCursor text = bytes_of(size ? bytes : "", size);
    return bytes_from(text, bytes_start_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

char *text_from_utf16(ByteCursor bytes)
{
    gsize count = bytes_left(bytes) / sizeof(gunichar2);
    /* The copy is aligned, and ends with a zero. */
    g_autofree gunichar2 *units = g_new(gunichar2, count + 1);
    put_bytes((guint8 *)units, bytes.next, count * sizeof *units);
    units[count] = 0;
    for (gsize i = 0; i < count; i++) {
        guint kind = units[i] & SURROGATE_MASK;
        if (kind == HIGH_SURROGATE && (units[i + 1] & SURROGATE_MASK) == LOW_SURROGATE)
            i++;
        else if (kind == HIGH_SURROGATE || kind == LOW_SURROGATE)
            units[i] = REPLACEMENT_CHARACTER;
    }
    return g_utf16_to_utf8(units, (glong)count, NULL, NULL, NULL);
}
