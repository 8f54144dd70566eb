#include "base/phrase.h"

#include <string.h>

Phrase phrase_count(gint64 count)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, count);
    Phrase phrase = {""};
    char *out = phrase.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return phrase;
}

Phrase phrase_counted(gint64 count, const char *noun)
{
    Phrase phrase;
    const char *plural = g_str_has_suffix(noun, "s") ? "es" : "s";
    g_snprintf(phrase.text, sizeof phrase.text, "%s %s%s", phrase_count(count).text, noun,
               count == 1 ? "" : plural);
    return phrase;
}

Phrase phrase_milliseconds(gint64 ns)
{
    gint64 microseconds = ABS(ns) / 1000 + (ABS(ns) % 1000 >= 500);
    Phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%s%s.%03d", ns < 0 ? "-" : "",
               phrase_count(microseconds / 1000).text, (int)(microseconds % 1000));
    return phrase;
}

static Phrase decimal(double number, const char *format, const char *unit)
{
    Phrase phrase;
    g_ascii_formatd(phrase.text, sizeof phrase.text, format, number);
    g_strlcat(phrase.text, unit, sizeof phrase.text);
    return phrase;
}

/* Each of the four units is a thousand times the one before. */
static Phrase scaled(double amount, const char *const units[4])
{
    size_t unit = 0;
    for (; amount >= 1000 && unit < 3; unit++)
        amount /= 1000;
    const char *format = unit == 0 || amount >= 100 ? "%.0f" : amount >= 10 ? "%.1f" : "%.2f";
    return decimal(amount, format, units[unit]);
}

Phrase phrase_duration(gint64 ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    return scaled((double)ns, units);
}

Phrase phrase_bytes(gint64 bytes)
{
    static const char *const units[] = {" bytes", " kB", " MB", " GB"};
    return scaled((double)bytes, units);
}

Phrase phrase_share(gint64 part, gint64 whole)
{
    return decimal(whole > 0 ? 100.0 * (double)part / (double)whole : 0, "%.1f", "%");
}

Phrase phrase_hundredths(gint64 hundredths)
{
    Phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%s%" G_GINT64_FORMAT ".%02d",
               hundredths < 0 ? "-" : "", ABS(hundredths) / 100, (int)(ABS(hundredths) % 100));
    return phrase;
}

Phrase phrase_change(gint64 hundredths)
{
    Phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%s%s%%", hundredths > 0 ? "+" : "",
               phrase_hundredths(hundredths).text);
    return phrase;
}

gboolean is_plain_ascii(const char *bytes, gsize length)
{
    /* With no early exit, so that it is vectorised. */
    guint8 has_other = 0;
    for (gsize i = 0; i < length; i++)
        has_other |= (guint8)(bytes[i] - ' ') >= 0x7f - ' ';
    return !has_other;
}

void append_printable(GString *out, const char *text)
{
    gsize length = strlen(text);
    if (is_plain_ascii(text, length)) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n' || character == '\t' || character == '\r')
            g_string_append(out, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
        else if (g_unichar_iscntrl(character))
            g_string_append_printf(out, "\\x%02x", character);
        else
            g_string_append_unichar(out, character);
    }
}

char *printable(const char *text)
{
    GString *out = g_string_new(NULL);
    append_printable(out, text);
    return g_string_free(out, FALSE);
}
