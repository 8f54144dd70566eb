#include "base/text.h"

#include <string.h>

GBytes *text_decode(const guint8 *bytes, gsize size, GError **error)
{
    if (size >= 2 && bytes[0] >= 0xfe && (bytes[0] ^ bytes[1]) == 1) {
        gsize length;
        char *text = g_convert((const char *)bytes, (gssize)size, "UTF-8", "UTF-16", &(gsize){0},
                               &length, error);
        return text ? g_bytes_new_take(text, length) : NULL;
    }
    gboolean has_mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0;
    return has_mark ? g_bytes_new_static(bytes + 3, size - 3) : g_bytes_new_static(bytes, size);
}
