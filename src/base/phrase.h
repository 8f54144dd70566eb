/* Numbers as people read them, the same in every locale. A Phrase lives until the end of the
 * statement, so `phrase_count(n).text` can be an argument of printf. */
#pragma once

#include <glib.h>

typedef struct {
    char text[64];
} Phrase;

/* 1,234,567 */
Phrase phrase_count(gint64 count);
/* "1 method", "2 methods", "2 processes" */
Phrase phrase_counted(gint64 count, const char *noun);
/* 1,234.567 */
Phrase phrase_milliseconds(gint64 ns);
/* Three digits or so and a unit: 41 ns, 12.3 ms, 1.20 s. */
Phrase phrase_duration(gint64 ns);
/* 512 bytes, 1.2 MB */
Phrase phrase_bytes(gint64 bytes);
/* From hundredths of a percent: 12.34, -0.50 */
Phrase phrase_hundredths(gint64 hundredths);
/* The same with a sign and a unit: +12.34% */
Phrase phrase_change(gint64 hundredths);
/* 12.3% */
Phrase phrase_share(gint64 part, gint64 whole);

/* `text` with control characters escaped, so that it cannot move a terminal's cursor. */
char *printable(const char *text);
void append_printable(GString *out, const char *text);
/* Whether it is all ASCII, with no control characters. */
gboolean is_plain_ascii(const char *bytes, gsize length);
