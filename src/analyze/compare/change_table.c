#include "analyze/compare/change_table.h"

#include <math.h>

/* These follow the columns that name a row. Only a tree has the last, and "renamed_from" ends the
 * row. */
enum {
    OLD,
    NEW,
    CHANGE,
    PERCENT,
    MAGNITUDE,
    BY_CHANCE,
    REGRESSION,
    OLD_NAME,
    NOISE,
    DEPTH,
    OWN_COLUMNS
};

static guint make_columns(const Judge *judge, ChangeTable *changes)
{
    Column *columns = changes->columns;
    const Table *table = judge->tables[RUN_NEW];
    for (guint i = 0; i < table->column_count; i++) {
        if (column_is_text(&table->columns[i]) && table->columns[i].title)
            columns[changes->name_columns++] = table->columns[i];
    }
    ColumnType type = judge->measure->type;
    gboolean is_time = type == COLUMN_TIME;
    const Column own[] = {
        [OLD] = {"old", is_time ? "Old ms" : "Old", type},
        [NEW] = {"new", is_time ? "New ms" : "New", type},
        [CHANGE] = {"change", "Change", type, .is_signed = TRUE},
        [PERCENT] = {"change_percent", "%", COLUMN_PERCENT},
        [MAGNITUDE] = {"absolute_change", NULL, type},
        [BY_CHANCE] = {"by_chance", "Chance", COLUMN_FLAG, .hide_if_zero = TRUE},
        [REGRESSION] = {"regression", "Regression", COLUMN_FLAG, .hide_if_zero = TRUE},
        [OLD_NAME] = {"old_name", NULL, COLUMN_TEXT},
        [NOISE] = {"noise", NULL, type},
        [DEPTH] = {"depth", NULL, COLUMN_DEPTH},
    };
    guint count = table_find_column(table, "depth") < 0 ? DEPTH : OWN_COLUMNS;
    for (guint i = 0; i < count; i++)
        columns[changes->name_columns + i] = own[i];
    guint last = changes->name_columns + count;
    columns[last] = (Column){"renamed_from", NULL, COLUMN_TEXT, .lead = "taken to be the old"};
    return last + 1;
}

static guint32 add_row(const Judge *judge, ChangeTable *changes, const RowPair *pair,
                       guint32 parent)
{
    Cell cells[MOST_CHANGE_COLUMNS];
    int shown = row_pair_shown_run(pair);
    for (guint i = 0; i < changes->name_columns; i++)
        cells[i] =
            pair->rows[shown][table_find_column(judge->tables[shown], changes->columns[i].key)];
    Cell *own = cells + changes->name_columns;
    own[OLD].number = pair->growth.amounts[RUN_OLD];
    own[NEW].number = pair->growth.amounts[RUN_NEW];
    own[CHANGE].number = own[NEW].number - own[OLD].number;
    own[PERCENT].number = growth_hundredths(&pair->growth);
    own[MAGNITUDE].number = ABS(own[CHANGE].number);
    own[BY_CHANCE].number = growth_is_by_chance(&judge->growth_rules, &pair->growth);
    own[REGRESSION].number = judge_is_regression(judge, pair);
    double noise = growth_noise(&judge->growth_rules, &pair->growth);
    own[NOISE].number = isinf(noise) ? CELL_NULL : whole_amount(floor(noise));
    own[OLD_NAME].text = pair->rows[RUN_OLD]
                             ? pair->rows[RUN_OLD][table_name_column(judge->tables[RUN_OLD])].text
                             : "";
    own[DEPTH].number = pair->depth;
    g_autofree char *old_label = judge_old_label(judge, pair);
    cells[changes->table->column_count - 1].text =
        old_label ? g_string_chunk_insert(changes->texts, old_label) : "";
    return table_add_row(changes->table, parent, cells);
}

/* A row of a tree stays if anything under it changed. Adds the places of the pairs that are
 * regressions to `regressed`. */
static void add_changed_rows(const Judge *judge, ChangeTable *changes, GArray *regressed)
{
    g_autofree gboolean *is_kept = g_new0(gboolean, judge->pairs->len + 1);
    g_autofree guint32 *rows = g_new(guint32, judge->pairs->len + 1);
    for (guint32 i = judge->pairs->len; i-- > 0;) {
        const RowPair *pair = row_pair_at(judge->pairs, i);
        is_kept[i] |=
            pair->is_chosen && pair->growth.amounts[RUN_OLD] != pair->growth.amounts[RUN_NEW];
        if (is_kept[i] && pair->parent != ROW_NONE)
            is_kept[pair->parent] = TRUE;
    }
    for (guint32 i = 0; i < judge->pairs->len; i++) {
        const RowPair *pair = row_pair_at(judge->pairs, i);
        if (!is_kept[i])
            continue;
        rows[i] =
            add_row(judge, changes, pair, pair->parent == ROW_NONE ? ROW_NONE : rows[pair->parent]);
        if (table_row(changes->table, rows[i])[changes->name_columns + REGRESSION].number)
            g_array_append_val(regressed, i);
    }
}

GArray *change_table_fill(ChangeTable *changes, const Judge *judge)
{
    *changes = (ChangeTable){.texts = g_string_chunk_new(1024)};
    Table *table = changes->table = table_new(changes->columns, make_columns(judge, changes));
    g_autofree char *title =
        g_strdup_printf("Changes in %s, by %s", judge->view->name, judge->measure->key);
    table->view = judge->view->name;
    table->topic = judge->tables[RUN_NEW]->topic;
    table->measure = judge->measure->key;
    table->title = g_string_chunk_insert(changes->texts, title);
    table->sort_column = changes->name_columns + MAGNITUDE;
    GArray *regressed = g_array_new(FALSE, FALSE, sizeof(guint32));
    add_changed_rows(judge, changes, regressed);
    return regressed;
}

void change_table_clear(ChangeTable *changes)
{
    table_free(changes->table);
    g_string_chunk_free(changes->texts);
}
