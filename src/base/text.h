/* Text files, as editors and shells save them. */
#pragma once

#include <glib.h>

/* The text with no byte order mark. UTF-16, which must have one, becomes UTF-8, less any character
 * that is cut off at the end. Anything else is not copied, nor checked. */
GBytes *text_decode(const guint8 *bytes, gsize size, GError **error);
