#include "write/report/jit_times.h"

#include "base/phrase.h"

#include <string.h>

enum {
    NUMBER_WIDTH = 10,
    NAMES_AHEAD = 16,
    BLOCK_SIZE = 1 << 16,
    /* A log of a million nested compiles would otherwise be a terabyte of spaces. */
    DEEPEST_INDENT = 500,
};

/* Writes two decimals, with halves rounded up. It does so by hand, since printf would take most of
 * the tool's time. */
static void append_milliseconds(GString *text, gint64 ns, gsize width)
{
    char digits[32];
    char *end = digits + sizeof digits;
    char *start = end;
    for (gint64 hundredths = ns / 10000 + (ns % 10000 >= 5000); hundredths > 0 || end - start < 4;
         hundredths /= 10) {
        *--start = (char)('0' + hundredths % 10);
        if (end - start == 2)
            *--start = '.';
    }
    while ((gsize)(end - start) < width)
        *--start = ' ';
    g_string_append_len(text, start, end - start);
}

void jit_times_write(const JitTimesRow *rows, gsize count, FILE *file)
{
    g_autoptr(GString) text = g_string_new("Total (ms) |  Self (ms) | Method\n");
    gint64 sum_ns = 0;
    for (const JitTimesRow *row = rows; row < rows + count; row++) {
        /* Sorting has scattered the names in memory, so they are fetched ahead. */
        __builtin_prefetch(row[MIN(NAMES_AHEAD, rows + count - 1 - row)].name);
        sum_ns = MIN(sum_ns + row->self_ns, G_MAXINT64 / 2);
        append_milliseconds(text, row->total_ns, NUMBER_WIDTH);
        g_string_append_len(text, " | ", 3);
        append_milliseconds(text, row->self_ns, NUMBER_WIDTH);
        g_string_append_len(text, " | ", 3);
        for (guint32 level = 0; level < MIN(row->depth, DEEPEST_INDENT); level++)
            g_string_append_len(text, "  ", 2);
        append_printable(text, row->name);
        g_string_append_c(text, '\n');
        if (text->len >= BLOCK_SIZE) {
            fwrite(text->str, 1, text->len, file);
            g_string_truncate(text, 0);
        }
    }
    g_string_append(text, "Sum of self time (ms): ");
    append_milliseconds(text, sum_ns, 0);
    fprintf(file, "%s\n", text->str);
}
