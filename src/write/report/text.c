/* A report for people: aligned numbers first, and the name, which has no bound, last. */
#include "base/phrase.h"
#include "write/report/text_layout.h"

#include <string.h>

enum {
    GAP = 2,
    /* Deeper rows of a tree say their depth in place of more indentation. */
    DEEPEST_INDENT = 20,
    MOST_PROCESSES_LISTED = 3,
};

/* A column as shown; each amount can be shown a second time, as a share. */
typedef struct {
    guint column;
    gboolean is_share;
    const char *title;
    int width;
} TextColumn;

static const Cell *shown_row(const Table *table, guint place)
{
    return table_row(table, g_array_index(table->order, guint32, place));
}

static Phrase plain_phrase(const Table *table, const TextColumn *shown, const Cell *row)
{
    gint64 number = row[shown->column].number;
    if (number == CELL_NULL)
        return (Phrase){"-"};
    if (shown->is_share)
        return phrase_share(number, table->whole);
    if (table->columns[shown->column].type == COLUMN_TIME ||
        table->columns[shown->column].type == COLUMN_MOMENT)
        return phrase_milliseconds(number);
    if (table->columns[shown->column].type == COLUMN_PERCENT)
        return phrase_change(number);
    if (table->columns[shown->column].type == COLUMN_FLAG)
        return number ? (Phrase){"yes"} : (Phrase){""};
    if (table->columns[shown->column].type == COLUMN_COUNT)
        return phrase_count(number);
    Phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%" G_GINT64_FORMAT, number);
    return phrase;
}

static Phrase cell_phrase(const Table *table, const TextColumn *shown, const Cell *row)
{
    Phrase phrase = {"+"};
    gsize sign = table->columns[shown->column].is_signed && row[shown->column].number > 0;
    g_strlcpy(phrase.text + sign, plain_phrase(table, shown, row).text, sizeof phrase.text - sign);
    return phrase;
}

static void add_if_informative(const Table *table, TextColumn shown, GArray *columns)
{
    gboolean says_something = FALSE;
    shown.width = (int)strlen(shown.title);
    for (guint place = 0; place < table->order->len; place++) {
        const Cell *row = shown_row(table, place);
        gint64 number = row[shown.column].number;
        says_something |=
            number != CELL_NULL && (number != 0 || !table->columns[shown.column].hide_if_zero);
        int width = (int)strlen(cell_phrase(table, &shown, row).text);
        shown.width = MAX(shown.width, width);
    }
    if (says_something)
        g_array_append_val(columns, shown);
}

static gboolean varies(const Table *table, guint column)
{
    for (guint32 row = 1; row < table_row_count(table); row++) {
        if (table_row(table, row)[column].number != table_row(table, 0)[column].number)
            return TRUE;
    }
    return FALSE;
}

static GArray *choose_columns(const Table *table)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(TextColumn));
    for (guint i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (!column->title || column_is_text(column) || column->type == COLUMN_PATH ||
            (column->hide_if_same && !varies(table, i)))
            continue;
        add_if_informative(
            table, (TextColumn){.column = i, .is_share = FALSE, .title = column->title, .width = 0},
            columns);
        if (i == table->share_column && table->whole > 0)
            add_if_informative(
                table, (TextColumn){.column = i, .is_share = TRUE, .title = "%", .width = 0},
                columns);
    }
    return columns;
}

static void write_row(const Table *table, const GArray *columns, const Cell *row,
                      const Output *output)
{
    int used = 0;
    for (guint i = 0; i < columns->len; i++) {
        const TextColumn *shown = &g_array_index(columns, TextColumn, i);
        used +=
            fprintf(output->file, "%*s", shown->width + GAP, cell_phrase(table, shown, row).text);
    }
    int depth_column = table_find_column(table, "depth");
    gint64 depth = depth_column < 0 ? 0 : row[depth_column].number;
    used += fprintf(output->file, "%*s", GAP + (int)MIN(depth, DEEPEST_INDENT), "");
    if (depth > DEEPEST_INDENT)
        used += fprintf(output->file, "[%" G_GINT64_FORMAT "] ", depth);
    g_autofree char *label = table_row_label(table, row);
    layout_fit(output, label, (guint)MAX(used, 0));
    fputc('\n', output->file);
    for (guint i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (!column->lead)
            continue;
        g_autofree char *lead = g_strconcat("      ", column->lead, " ", NULL);
        g_autofree char *text = column->type == COLUMN_PATH
                                    ? g_strjoinv(PATH_SEPARATOR, row[i].path)
                                    : g_strdup(row[i].text);
        if (*text)
            layout_paragraph(output, lead, text);
    }
}

static void write_table(const Table *table, gboolean in_summary, const Output *output)
{
    FILE *file = output->file;
    layout_style(output, STYLE_STRONG);
    fputs(table->title, file);
    layout_style(output, STYLE_PLAIN);
    if (table->matching_rows == 0)
        fputs(table_row_count(table) ? ": none match" : ": none", file);
    else if (table->order->len < table->matching_rows)
        fprintf(file, ": %s of %s (%s%s shows more)", phrase_count(table->order->len).text,
                phrase_count(table->matching_rows).text, in_summary ? "--view " : "--limit",
                in_summary ? table->view : "");
    fputc('\n', file);
    if (table->order->len == 0)
        return;

    g_autoptr(GArray) columns = choose_columns(table);
    layout_style(output, STYLE_FAINT);
    for (guint i = 0; i < columns->len; i++) {
        const TextColumn *shown = &g_array_index(columns, TextColumn, i);
        fprintf(file, "%*s", shown->width + GAP, shown->title);
    }
    fprintf(file, "%*s%s", GAP, "", table->columns[table_name_column(table)].title);
    layout_style(output, STYLE_PLAIN);
    fputc('\n', file);
    for (guint place = 0; place < table->order->len; place++)
        write_row(table, columns, shown_row(table, place), output);
}

static int compare_starts(const void *a, const void *b)
{
    gint64 left = (*(const Process *const *)a)->start_ns;
    gint64 right = (*(const Process *const *)b)->start_ns;
    return (left > right) - (left < right);
}

static void write_what_ran(const Profile *profile, const Output *output)
{
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    g_ptr_array_extend(processes, profile->processes, NULL, NULL);
    g_ptr_array_sort(processes, compare_starts);
    for (guint i = 0; i < MIN(processes->len, MOST_PROCESSES_LISTED); i++) {
        layout_style(output, STYLE_STRONG);
        layout_fit(output, ((Process *)processes->pdata[i])->command, 0);
        layout_style(output, STYLE_PLAIN);
        fputc('\n', output->file);
    }
    if (processes->len == 0)
        return;
    const char *runtime = ((Process *)processes->pdata[0])->runtime;
    gboolean is_timed = profile->duration_ns > 0;
    g_autofree char *facts = g_strdup_printf(
        "%s%s %s; %s, %s; recorded: %s", is_timed ? phrase_duration(profile->duration_ns).text : "",
        is_timed ? " on" : "On", *runtime ? runtime : "an unknown runtime",
        phrase_counted(processes->len, "process").text,
        phrase_counted(profile->threads->len, "thread").text,
        profile->events ? event_list(profile->events).text : "no events");
    layout_paragraph(output, "", facts);
    fputc('\n', output->file);
}

static void write_paragraphs(const GPtrArray *texts, const char *lead, const Output *output)
{
    for (guint i = 0; i < texts->len; i++)
        layout_paragraph(output, lead, texts->pdata[i]);
}

void write_text(const Report *report, const Output *output)
{
    if (report->profile->losses) {
        layout_style(output, STYLE_ALERT);
        fputs("The recording is incomplete; the warnings say why.", output->file);
        layout_style(output, STYLE_PLAIN);
        fputs("\n\n", output->file);
    }
    if (report->findings) {
        write_what_ran(report->profile, output);
        write_paragraphs(report->findings, "* ", output);
    }
    for (guint i = 0; i < report->tables->len; i++) {
        if (report->findings)
            fputc('\n', output->file);
        write_table(report->tables->pdata[i], report->findings != NULL, output);
    }
    g_autoptr(GPtrArray) notes = profile_remarks(report->profile, report->topic, TRUE);
    if (notes->len > 0) {
        fputc('\n', output->file);
        layout_style(output, STYLE_FAINT);
        write_paragraphs(notes, "", output);
        layout_style(output, STYLE_PLAIN);
    }
}
