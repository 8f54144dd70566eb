/* Where bytes become text. Nothing is guessed: a text file is UTF-8 unless its byte order mark says
 * UTF-16, and a binary format states its own encoding. */
#pragma once

#include "format/bytes.h"

#include <glib.h>

/* By its first two bytes. Windows PowerShell's `>` saves text so. */
gboolean text_is_marked_utf16(const guint8 *start);
/* Such a file as UTF-8. A character that the end of the file cuts is left out. */
GBytes *text_of_utf16_file(const void *bytes, gsize size, GError **error);
/* The text of a UTF-8 file, without the byte order mark that some editors put first. It is neither
 * copied nor checked, since a log may have any bytes in the lines that no reader wants. */
ByteCursor text_of_file(const void *bytes, gsize size);
/* Converts little-endian UTF-16 to UTF-8, which the caller frees. Half a surrogate pair, which .NET
 * allows in a name, becomes U+FFFD. */
char *text_from_utf16(ByteCursor bytes);
