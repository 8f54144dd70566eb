#include "write/report/text_layout.h"

#include "base/phrase.h"

#include <string.h>

enum {
    LEAST_NAME_WIDTH = 24,
    PARAGRAPH_WIDTH = 100,
};

void layout_style(const Output *output, Style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "0", [STYLE_STRONG] = "1", [STYLE_FAINT] = "2", [STYLE_ALERT] = "1;31"};
    if (output->colour)
        fprintf(output->file, "\033[%sm", codes[style]);
}

static guint character_width(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

static guint text_width(const char *text)
{
    guint width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

static const char *after_columns(const char *text, guint columns)
{
    for (guint width = 0; *text && width < columns; text = g_utf8_next_char(text))
        width += character_width(text);
    return text;
}

void layout_fit(const Output *output, const char *text, guint used)
{
    g_autofree char *shown = printable(text);
    guint width = text_width(shown);
    guint room = MAX(output->width, used + LEAST_NAME_WIDTH) - used;
    if (!output->width || width <= room) {
        fputs(shown, output->file);
        return;
    }
    /* A method's own name says most, and lies between its namespace and its parameters. */
    const char *parameters = g_strrstr(shown, " (");
    if (parameters && strlen(parameters) > strlen(" (...)") && g_str_has_suffix(shown, ")")) {
        g_autofree char *bare = g_strndup(shown, (gsize)(parameters - shown));
        g_free(shown);
        shown = g_strconcat(bare, " (...)", NULL);
        width = text_width(shown);
    }
    const char *tail = shown;
    if (width > room) {
        guint head = room / 4;
        fprintf(output->file, "%.*s...", (int)(after_columns(shown, head - 1) - shown), shown);
        tail = after_columns(shown, width - (room - head - 3));
    }
    fputs(tail, output->file);
}

void layout_paragraph(const Output *output, const char *lead, const char *text)
{
    guint limit = output->width ? MIN(output->width, PARAGRAPH_WIDTH) : G_MAXUINT;
    guint indent = (guint)strlen(lead);
    g_autofree char *shown = printable(text);
    g_auto(GStrv) words = g_strsplit(shown, " ", -1);
    fputs(lead, output->file);
    guint used = indent;
    for (char **word = words; *word; word++) {
        guint width = text_width(*word);
        if (word != words && used + 1 + width > limit) {
            fprintf(output->file, "\n%*s", (int)indent, "");
            used = indent;
        } else if (word != words) {
            fputc(' ', output->file);
            used++;
        }
        fputs(*word, output->file);
        used += width;
    }
    fputc('\n', output->file);
}
