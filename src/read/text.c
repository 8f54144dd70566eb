#include "read/text.h"

#include <string.h>

char *text_decode(const guint8 *bytes, gsize size, gsize *length, GError **error)
{
    gboolean is_utf16 = size >= 2 && bytes[0] >= 0xfe && (bytes[0] ^ bytes[1]) == 1;
    gsize mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return g_convert(size ? (const char *)bytes + mark : "", (gssize)(size - mark), "UTF-8",
                     is_utf16 ? "UTF-16" : "UTF-8", &(gsize){0}, length, error);
}
