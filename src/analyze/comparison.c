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
    DEPTH
};

typedef struct {
    const ComparisonRules *rules;
    const Column *measure;
    const Table *tables[2];
    /* What one sample adds to an amount, after scaling; 0 if amounts are exact. */
    double units[2];
    double old_scale;
    gint64 totals[2];
    guint texts;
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

static gboolean choose_measure(const View *view, Judge *judge, GError **error)
{
    const Table *table = judge->tables[RUN_NEW];
    const char *const *wanted =
        judge->rules->measure ? (const char *[]){judge->rules->measure, NULL} : view->compared_by;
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

static void set_units(Judge *judge, const Profile *const profiles[2])
{
    EventSet topic = judge->tables[RUN_NEW]->topic;
    gboolean in_bytes = g_str_has_suffix(judge->measure->key, "bytes");
    judge->old_scale = 1;
    if (topic == EVENT_SAMPLES || g_str_equal(judge->measure->key, "samples")) {
        if (profiles[RUN_OLD]->sample_rate && profiles[RUN_NEW]->sample_rate)
            judge->old_scale =
                (double)profiles[RUN_NEW]->sample_rate / profiles[RUN_OLD]->sample_rate;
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
    return g_strdup_printf("%s: %s went from %s to %s (%s%s)", subject, judge->measure->key,
                           phrase(amounts[RUN_OLD]).text, phrase(amounts[RUN_NEW]).text,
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
    guint count = table_find_column(table, "depth") < 0 ? DEPTH : DEPTH + 1;
    for (guint i = 0; i < count; i++)
        columns[judge->texts + i] = own[i];
    return judge->texts + count;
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
    if (own[REGRESSION].number)
        g_ptr_array_add(
            comparison->regressions,
            describe(judge, cells[table_name_column(comparison->table)].text, pair->amounts));
    return table_add_row(comparison->table, parent, cells);
}

/* A row of a tree stays if anything under it changed. */
static void add_changed_rows(const Judge *judge, Comparison *comparison, const GArray *pairs)
{
    g_autofree gboolean *is_kept = g_new0(gboolean, pairs->len + 1);
    g_autofree guint32 *rows = g_new(guint32, pairs->len + 1);
    for (guint i = pairs->len; i-- > 0;) {
        const RowPair *pair = &g_array_index(pairs, RowPair, i);
        is_kept[i] |= pair->amounts[RUN_OLD] != pair->amounts[RUN_NEW];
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

Comparison *comparison_new(const View *view, ComparedRun old, ComparedRun new,
                           const ComparisonRules *rules, GError **error)
{
    Judge judge = {rules, .tables = {old.table, new.table}};
    if (!choose_measure(view, &judge, error))
        return NULL;
    set_units(&judge, (const Profile *[]){old.profile, new.profile});
    g_autoptr(GArray) pairs = row_pairs_find(view, judge.tables, judge.measure->key);
    for (guint i = 0; i < pairs->len; i++) {
        RowPair *pair = &g_array_index(pairs, RowPair, i);
        if (judge.old_scale != 1)
            pair->amounts[RUN_OLD] = whole_amount(judge.old_scale * (double)pair->amounts[RUN_OLD]);
        for (int run = RUN_OLD; run <= RUN_NEW && pair->depth == 0; run++)
            judge.totals[run] = cell_sum(judge.totals[run], pair->amounts[run]);
    }
    Comparison *comparison = g_new0(Comparison, 1);
    Table *table = comparison->table =
        table_new(comparison->columns, make_columns(&judge, comparison->columns));
    comparison->regressions = g_ptr_array_new_with_free_func(g_free);
    table->view = view->name;
    table->topic = new.table->topic;
    table->measure = judge.measure->key;
    table->title = comparison->title =
        g_strdup_printf("Changes in %s, by %s", view->name, judge.measure->key);
    table->sort_column = judge.texts + MAGNITUDE;
    add_changed_rows(&judge, comparison, pairs);
    g_autofree char *subject = g_strdup_printf("In all of %s", view->name);
    g_autofree char *total = describe(&judge, subject, judge.totals);
    comparison->total = g_strconcat(
        total, judge.old_scale != 1 ? "; old samples are scaled to the new rate." : ".", NULL);
    if (is_regression(&judge, judge.totals, TRUE))
        g_ptr_array_insert(comparison->regressions, 0, g_steal_pointer(&total));
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    table_free(comparison->table);
    g_ptr_array_unref(comparison->regressions);
    g_free(comparison->total);
    g_free(comparison->title);
    g_free(comparison);
}
