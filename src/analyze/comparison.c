#include "analyze/comparison.h"

#include "analyze/row_pairs.h"
#include "model/error.h"
#include "model/phrase.h"

#include <math.h>

enum {
    /* Of a thousand rows that did not change, one is this far off in one comparison of thirty. */
    STANDARD_ERRORS = 4,
    /* A thread that is put aside once loses about this much. */
    LEAST_TIME_NS = 1000000,
};

/* After the view's own texts. */
enum {
    OLD,
    NEW,
    CHANGE,
    PERCENT,
    MAGNITUDE,
    BY_CHANCE,
    REGRESSION,
    OLD_NAME,
    DEPTH,
    OWN_COLUMNS
};

typedef struct {
    const View *view;
    const ComparisonRules *rules;
    const Column *measure;
    const Table *tables[2];
    /* What one sample adds to an amount, after scaling; 0 if amounts are exact. */
    double units[2];
    double old_scale;
    gboolean has_total;
    gint64 totals[2]; /* or, where there is none, the highest rows */
    guint renamed;
    guint texts;
    guint renamed_from; /* the last column */
} Judge;

static gboolean has_amounts(const Table *table, const char *key)
{
    int column = table_find_column(table, key);
    if (column < 0 || !column_is_amount(&table->columns[column]))
        return FALSE;
    for (guint32 row = 0; row < table_row_count(table); row++) {
        if (table_row(table, row)[column].number != CELL_NULL)
            return TRUE;
    }
    return table_row_count(table) == 0;
}

static gboolean choose_measure(Judge *judge, GError **error)
{
    const View *view = judge->view;
    const Table *table = judge->tables[RUN_NEW];
    const char *typed = judge->rules->measure;
    int column = typed ? table_find_typed_column(table, typed) : -1;
    const char *const *wanted =
        typed ? (const char *[]){column < 0 ? NULL : table->columns[column].key, NULL}
              : view->compared_by;
    for (; *wanted; wanted++) {
        if (has_amounts(judge->tables[RUN_OLD], *wanted) && has_amounts(table, *wanted)) {
            judge->measure = &table->columns[table_find_column(table, *wanted)];
            return TRUE;
        }
    }
    g_autoptr(GString) keys = g_string_new(NULL);
    for (guint i = 0; i < table->column_count; i++) {
        const char *key = table->columns[i].key;
        if (has_amounts(judge->tables[RUN_OLD], key) && has_amounts(table, key))
            g_string_append_printf(keys, "%s%s", keys->len ? ", " : "", key);
    }
    return keys->len
               ? fail_usage(error, "the %s view of both runs has only these to --measure: %s",
                            view->name, keys->str)
               : fail(error,
                      "the %s view is weighed by other events in each run; choose one with --by",
                      view->name);
}

double comparison_sample_scale(const Profile *old, const Profile *new)
{
    return old->sample_rate && new->sample_rate ? (double)new->sample_rate / old->sample_rate : 1;
}

static void set_units(Judge *judge, const Profile *const profiles[2])
{
    EventSet topic = judge->tables[RUN_NEW]->topic;
    gboolean in_bytes = g_str_has_suffix(judge->measure->key, "bytes");
    judge->old_scale = 1;
    if (topic == EVENT_SAMPLES || g_str_equal(judge->measure->key, "samples")) {
        judge->old_scale = comparison_sample_scale(profiles[RUN_OLD], profiles[RUN_NEW]);
        judge->units[RUN_OLD] = judge->old_scale;
        judge->units[RUN_NEW] = 1;
    } else if (topic == EVENT_ALLOC_STACKS && in_bytes) {
        for (int run = RUN_OLD; run <= RUN_NEW; run++)
            judge->units[run] = (double)profiles[run]->bytes_per_stack;
    }
}

/* A number of samples has a variance equal to itself. */
static gboolean is_by_chance(const Judge *judge, const gint64 amounts[2])
{
    double variance = judge->units[RUN_OLD] * (double)amounts[RUN_OLD] +
                      judge->units[RUN_NEW] * (double)amounts[RUN_NEW];
    return fabs((double)amounts[RUN_NEW] - (double)amounts[RUN_OLD]) <
           STANDARD_ERRORS * sqrt(MAX(variance, 0));
}

static gboolean is_regression(const Judge *judge, const gint64 amounts[2], gboolean is_total)
{
    double change = (double)amounts[RUN_NEW] - (double)amounts[RUN_OLD];
    double least = is_total ? 0
                            : judge->rules->ignore_below / 100 *
                                  (double)MAX(judge->totals[RUN_OLD], judge->totals[RUN_NEW]);
    if (judge->measure->type == COLUMN_TIME && judge->rules->ignore_below > 0)
        least = MAX(least, LEAST_TIME_NS);
    return judge->rules->fail_above >= 0 && change > 0 && change >= least &&
           100 * change > judge->rules->fail_above * (double)amounts[RUN_OLD] &&
           !is_by_chance(judge, amounts);
}

static gint64 percent_of(const gint64 amounts[2])
{
    double hundredths =
        1e4 * ((double)amounts[RUN_NEW] - (double)amounts[RUN_OLD]) / (double)amounts[RUN_OLD];
    return amounts[RUN_OLD] > 0 ? llround(CLAMP(hundredths, -1e15, 1e15)) : CELL_NULL;
}

static char *describe(const Judge *judge, const char *subject, const gint64 amounts[2])
{
    Phrase (*phrase)(gint64) = judge->measure->type == COLUMN_TIME ? phrase_duration : phrase_count;
    return g_strdup_printf("%s: %s%s went from %s to %s (%s%s)", subject,
                           judge->measure->summing == SUM_HIGHEST ? "the highest " : "",
                           judge->measure->key, phrase(amounts[RUN_OLD]).text,
                           phrase(amounts[RUN_NEW]).text,
                           amounts[RUN_OLD] > 0 ? phrase_change(percent_of(amounts)).text
                           : amounts[RUN_NEW]   ? "new"
                                                : "none",
                           is_by_chance(judge, amounts) ? ", which chance explains" : "");
}

static guint make_columns(Judge *judge, Column *columns)
{
    const Table *table = judge->tables[RUN_NEW];
    for (guint i = 0; i < table->column_count; i++) {
        if (column_is_text(&table->columns[i]) && table->columns[i].title)
            columns[judge->texts++] = table->columns[i];
    }
    ColumnType type = judge->measure->type;
    gboolean is_time = type == COLUMN_TIME;
    const Column own[] = {
        [OLD] = {"old", is_time ? "Old ms" : "Old", type},
        [NEW] = {"new", is_time ? "New ms" : "New", type},
        [CHANGE] = {"change", "Change", type, .is_signed = TRUE},
        [PERCENT] = {"change_percent", "%", COLUMN_PERCENT},
        [MAGNITUDE] = {"absolute_change", NULL, type},
        [BY_CHANCE] = {"by_chance", "Chance", COLUMN_FLAG, TRUE},
        [REGRESSION] = {"regression", "Regression", COLUMN_FLAG, TRUE},
        [OLD_NAME] = {"old_name", NULL, COLUMN_TEXT},
        [DEPTH] = {"depth", NULL, COLUMN_DEPTH},
    };
    guint count = table_find_column(table, "depth") < 0 ? DEPTH : OWN_COLUMNS;
    for (guint i = 0; i < count; i++)
        columns[judge->texts + i] = own[i];
    judge->renamed_from = judge->texts + count;
    columns[judge->renamed_from] =
        (Column){"renamed_from", NULL, COLUMN_TEXT, .lead = "taken to be the old"};
    return judge->renamed_from + 1;
}

static guint32 add_row(const Judge *judge, Comparison *comparison, const RowPair *pair,
                       guint32 parent)
{
    Cell cells[COMPARISON_MOST_COLUMNS];
    int shown = pair->rows[RUN_NEW] ? RUN_NEW : RUN_OLD;
    for (guint i = 0; i < judge->texts; i++)
        cells[i] =
            pair->rows[shown][table_find_column(judge->tables[shown], comparison->columns[i].key)];
    Cell *own = cells + judge->texts;
    own[OLD].number = pair->amounts[RUN_OLD];
    own[NEW].number = pair->amounts[RUN_NEW];
    own[CHANGE].number = own[NEW].number - own[OLD].number;
    own[PERCENT].number = percent_of(pair->amounts);
    own[MAGNITUDE].number = ABS(own[CHANGE].number);
    own[BY_CHANCE].number = is_by_chance(judge, pair->amounts);
    own[REGRESSION].number =
        !judge->rules->only_totals && is_regression(judge, pair->amounts, FALSE);
    own[OLD_NAME].text = pair->rows[RUN_OLD]
                             ? pair->rows[RUN_OLD][table_name_column(judge->tables[RUN_OLD])].text
                             : "";
    own[DEPTH].number = pair->depth;
    g_autofree char *old_label =
        pair->is_renamed ? table_row_label(judge->tables[RUN_OLD], pair->rows[RUN_OLD]) : NULL;
    cells[judge->renamed_from].text =
        old_label ? g_string_chunk_insert(comparison->labels, old_label) : "";
    return table_add_row(comparison->table, parent, cells);
}

/* A row of a tree stays if anything under it changed. */
static void add_changed_rows(const Judge *judge, Comparison *comparison, const GArray *pairs)
{
    g_autofree gboolean *is_kept = g_new0(gboolean, pairs->len + 1);
    g_autofree guint32 *rows = g_new(guint32, pairs->len + 1);
    for (guint i = pairs->len; i-- > 0;) {
        const RowPair *pair = &g_array_index(pairs, RowPair, i);
        is_kept[i] |= pair->is_chosen && pair->amounts[RUN_OLD] != pair->amounts[RUN_NEW];
        if (is_kept[i] && pair->parent != ROW_NONE)
            is_kept[pair->parent] = TRUE;
    }
    for (guint i = 0; i < pairs->len; i++) {
        const RowPair *pair = &g_array_index(pairs, RowPair, i);
        if (is_kept[i])
            rows[i] = add_row(judge, comparison, pair,
                              pair->parent == ROW_NONE ? ROW_NONE : rows[pair->parent]);
    }
}

/* Only the outermost rows of a tree are sure not to overlap, and a list does not say which those
 * are. */
static void add_up(Judge *judge, GArray *pairs)
{
    gboolean is_nested = judge->measure->summing == SUM_NESTED;
    gboolean is_inverted = judge->view->is_inverted;
    judge->has_total =
        !is_nested || (table_find_column(judge->tables[RUN_NEW], "depth") >= 0 && !is_inverted);
    for (guint i = 0; i < pairs->len; i++) {
        RowPair *pair = &g_array_index(pairs, RowPair, i);
        if (judge->old_scale != 1)
            pair->amounts[RUN_OLD] =
                whole_amount(judge->old_scale * (double)pair->amounts[RUN_OLD]);
        judge->renamed += pair->is_chosen && pair->is_renamed;
        if (!pair->is_chosen || (pair->depth > 0 && (is_nested || is_inverted)))
            continue;
        for (int run = RUN_OLD; run <= RUN_NEW; run++)
            judge->totals[run] = judge->has_total ? column_add(judge->measure, judge->totals[run],
                                                               pair->amounts[run])
                                                  : MAX(judge->totals[run], pair->amounts[run]);
    }
}

static void judge_total(const Judge *judge, Comparison *comparison)
{
    g_autofree char *subject =
        g_strconcat(judge->rules->is_partial ? "In the chosen rows of " : "In all of ",
                    judge->view->name, NULL);
    g_autofree char *total = judge->has_total
                                 ? describe(judge, subject, judge->totals)
                                 : g_strdup_printf("%s: %s has no total, since rows overlap",
                                                   subject, judge->measure->key);
    GString *text = g_string_new(total);
    if (judge->old_scale != 1)
        g_string_append(text, "; old samples are scaled to the new rate");
    if (judge->renamed)
        g_string_append_printf(text, "; %s taken as renumbered",
                               phrase_counted(judge->renamed, "generated name").text);
    comparison->total = g_string_free(g_string_append_c(text, '.'), FALSE);
    if (judge->has_total && is_regression(judge, judge->totals, TRUE)) {
        g_ptr_array_add(comparison->regressions, g_steal_pointer(&total));
        comparison->regression_count++;
    }
}

/* A row of a tree is known by its whole path. */
static char *describe_row(const Judge *judge, const Table *table, guint32 row)
{
    const Cell *own = table_row(table, row) + judge->texts;
    const char *old_label = table_row(table, row)[judge->renamed_from].text;
    gsize depth = 0;
    const guint32 *parents = (const guint32 *)table->parents->data;
    for (guint32 above = parents[row]; above != ROW_NONE; above = parents[above])
        depth++;
    g_auto(GStrv) labels = g_new0(char *, depth + 2);
    for (; row != ROW_NONE; row = parents[row])
        labels[depth--] = table_row_label(table, table_row(table, row));
    g_autofree char *path =
        g_strjoinv(judge->view->is_inverted ? ", called by " : PATH_SEPARATOR, labels);
    g_autofree char *subject =
        g_strdup_printf("In %s, %s%s%s", judge->view->name, path,
                        *old_label ? ", taken to be the old " : "", old_label);
    return describe(judge, subject, (gint64[]){own[OLD].number, own[NEW].number});
}

static int compare_changes(const void *a, const void *b, void *data)
{
    const Table *table = data;
    gint64 left = table_row(table, *(const guint32 *)a)[table->sort_column].number;
    gint64 right = table_row(table, *(const guint32 *)b)[table->sort_column].number;
    return (left < right) - (left > right);
}

static void list_regressions(const Judge *judge, Comparison *comparison)
{
    Table *table = comparison->table;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 row = 0; row < table_row_count(table); row++) {
        if (table_row(table, row)[judge->texts + REGRESSION].number)
            g_array_append_val(rows, row);
    }
    g_array_sort_with_data(rows, compare_changes, table);
    for (guint i = 0; i < MIN(rows->len, MOST_REGRESSIONS_SAID); i++)
        g_ptr_array_add(comparison->regressions,
                        describe_row(judge, table, g_array_index(rows, guint32, i)));
    comparison->regression_count += rows->len;
}

Comparison *comparison_new(const View *view, ComparedRun old, ComparedRun new,
                           const ComparisonRules *rules, GError **error)
{
    Judge judge = {view, rules, .tables = {old.table, new.table}};
    if (!choose_measure(&judge, error))
        return NULL;
    set_units(&judge, (const Profile *[]){old.profile, new.profile});
    g_autoptr(GArray) pairs = row_pairs_find(view, judge.tables, judge.measure->key);
    add_up(&judge, pairs);
    Comparison *comparison = g_new0(Comparison, 1);
    Table *table = comparison->table =
        table_new(comparison->columns, make_columns(&judge, comparison->columns));
    comparison->regressions = g_ptr_array_new_with_free_func(g_free);
    comparison->labels = g_string_chunk_new(1024);
    table->view = view->name;
    table->topic = new.table->topic;
    table->measure = judge.measure->key;
    table->title = comparison->title =
        g_strdup_printf("Changes in %s, by %s", view->name, judge.measure->key);
    table->sort_column = judge.texts + MAGNITUDE;
    add_changed_rows(&judge, comparison, pairs);
    judge_total(&judge, comparison);
    list_regressions(&judge, comparison);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    table_free(comparison->table);
    g_ptr_array_unref(comparison->regressions);
    g_string_chunk_free(comparison->labels);
    g_free(comparison->total);
    g_free(comparison->title);
    g_free(comparison);
}
