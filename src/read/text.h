/* Text files, as editors and shells save them. */
#pragma once

#include <glib.h>

/* UTF-8 with no byte order mark, from UTF-8 or from UTF-16 that has one. A character that is cut
 * off at the end is dropped. */
char *text_decode(const guint8 *bytes, gsize size, gsize *length, GError **error);
