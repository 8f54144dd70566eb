#include "analyze/compare/judge.h"

#include "analyze/compare/races.h"
#include "analyze/compare/renames.h"
#include "analyze/views/all.h"
#include "base/error.h"

#include <math.h>

Judge judge_make(ComparedRun old, ComparedRun new, const ComparisonRules *rules)
{
    return (Judge){
        .view = view_of_table(new.table),
        .rules = rules,
        .tables = {old.table, new.table},
        .profiles = {old.profile, new.profile},
    };
}

void judge_clear(Judge *judge)
{
    g_clear_pointer(&judge->pairs, g_array_unref);
}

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

static Noise noise_of_column(const Judge *judge, const char *key)
{
    const Table *table = judge->tables[RUN_NEW];
    return view_noise_of_table(table)(&table->columns[table_find_column(table, key)],
                                      judge->profiles);
}

/* The first of the wanted columns that both runs have, or -1. */
static int find_measure(const Judge *judge, gboolean takes_incomparable)
{
    const Table *table = judge->tables[RUN_NEW];
    const char *typed = judge->rules->measure;
    int column = typed ? table_find_typed_column(table, typed) : -1;
    const char *const *wanted =
        typed ? (const char *[]){column < 0 ? NULL : table->columns[column].key, NULL}
              : judge->view->compared_by;
    for (; *wanted; wanted++) {
        if (has_amounts(judge->tables[RUN_OLD], *wanted) && has_amounts(table, *wanted) &&
            (takes_incomparable || !noise_of_column(judge, *wanted).is_incomparable))
            return table_find_column(table, *wanted);
    }
    return -1;
}

gboolean judge_finds_incomparable(const Judge *judge)
{
    return find_measure(judge, FALSE) < 0 && find_measure(judge, TRUE) >= 0;
}

static gboolean choose_measure(Judge *judge, GError **error)
{
    const View *view = judge->view;
    const Table *table = judge->tables[RUN_NEW];
    /* A tree has the same keys whether it is weighed by samples or by exceptions. */
    gboolean is_weighed_alike = judge->tables[RUN_OLD]->topic == table->topic;
    int column = is_weighed_alike ? find_measure(judge, FALSE) : -1;
    if (column >= 0) {
        judge->measure = &table->columns[column];
        return TRUE;
    }
    g_autoptr(GString) keys = g_string_new(NULL);
    for (guint i = 0; i < table->column_count; i++) {
        const char *key = table->columns[i].key;
        if (has_amounts(judge->tables[RUN_OLD], key) && has_amounts(table, key))
            g_string_append_printf(keys, "%s%s", keys->len ? ", " : "", key);
    }
    return keys->len && is_weighed_alike
               ? fail_usage(error, "the %s view of both runs has only these to --measure: %s",
                            view->name, keys->str)
               : fail(error,
                      "the %s view is weighed by different events in the two runs; choose one with "
                      "--by",
                      view->name);
}

/* The profiler's own row is mostly its wait for other threads as recording starts. */
static gboolean is_the_profiler(const Judge *judge, const RowPair *pair)
{
    int shown = row_pair_shown_run(pair);
    return g_str_equal(pair->rows[shown][table_name_column(judge->tables[shown])].text,
                       symbols_method(judge->profiles[shown]->symbols, METHOD_PROFILER)->name);
}

static void settle_amounts(const Judge *judge, RowPair *pair)
{
    gint64 *amounts = pair->growth.amounts;
    if (judge->old_scale != 1)
        amounts[RUN_OLD] = whole_amount(judge->old_scale * (double)amounts[RUN_OLD]);
    pair->is_inexact |= is_the_profiler(judge, pair);
    if (pair->is_inexact)
        pair->growth.inexact_change =
            whole_amount(fabs((double)amounts[RUN_NEW] - (double)amounts[RUN_OLD]));
}

static void add_to_total(Judge *judge, const Growth *growth)
{
    Growth *total = &judge->total;
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        total->amounts[run] =
            judge->has_total ? column_add(judge->measure, total->amounts[run], growth->amounts[run])
                             : MAX(total->amounts[run], growth->amounts[run]);
        total->events[run] = cell_sum(total->events[run], growth->events[run]);
    }
    growth_add_racing(total, growth);
    /* A sample that has the wrong row is still in the total. */
    if (!judge->growth_rules.noise.is_of_stack_samples)
        total->inexact_change = cell_sum(total->inexact_change, growth->inexact_change);
}

/* Only the outermost rows of a tree are sure not to overlap, and a list does not say which those
 * are. */
static void add_up(Judge *judge)
{
    gboolean is_nested = judge->measure->summing == SUM_NESTED;
    gboolean is_inverted = judge->view->is_inverted;
    judge->has_total =
        !is_nested || (table_find_column(judge->tables[RUN_NEW], "depth") >= 0 && !is_inverted);
    double *wholes = judge->growth_rules.wholes;
    for (guint i = 0; i < judge->pairs->len; i++) {
        RowPair *pair = row_pair_at(judge->pairs, i);
        settle_amounts(judge, pair);
        judge->renamed += pair->is_chosen && pair->is_renamed;
        if (pair->depth > 0 && (is_nested || is_inverted))
            continue;
        for (int run = RUN_OLD; run <= RUN_NEW; run++)
            wholes[run] += (double)pair->growth.amounts[run];
        if (pair->is_chosen)
            add_to_total(judge, &pair->growth);
    }
    if (!judge->has_total) {
        wholes[RUN_OLD] = judge->old_scale * (double)judge->tables[RUN_OLD]->whole;
        wholes[RUN_NEW] = (double)judge->tables[RUN_NEW]->whole;
    }
    judge->growth_rules.total =
        (double)MAX(judge->total.amounts[RUN_OLD], judge->total.amounts[RUN_NEW]);
}

/* The more rows are tested, the further one must stand out. A row of a few units cannot stand out
 * at all, and so is no test. */
static double standard_errors_for(const Chance *chance, const GArray *pairs, gboolean of_events)
{
    const double least_units = 10;
    double unit = MAX(chance->units[RUN_OLD], chance->units[RUN_NEW]);
    guint tests = 1; /* of the total */
    for (guint32 i = 0; i < pairs->len; i++) {
        const Growth *growth = &row_pair_at(pairs, i)->growth;
        const gint64 *numbers = of_events ? growth->events : growth->amounts;
        tests += row_pair_at(pairs, i)->is_chosen &&
                 (double)numbers[RUN_OLD] + (double)numbers[RUN_NEW] >= least_units * unit;
    }
    return chance_standard_errors(tests);
}

/* Rows that fell show how long the machine stalled the old run. The two greatest falls may be real
 * gains, so the third is taken. */
static void allow_for_stalls(Chance *chance, const GArray *pairs)
{
    double falls[3] = {0}; /* greatest first */
    for (guint32 i = 0; i < pairs->len; i++) {
        double fall = -row_pair_change(row_pair_at(pairs, i));
        for (size_t rank = 0; rank < G_N_ELEMENTS(falls); rank++) {
            double lesser = MIN(fall, falls[rank]);
            falls[rank] = MAX(fall, falls[rank]);
            fall = lesser;
        }
    }
    for (int run = RUN_OLD; run <= RUN_NEW; run++)
        chance->units[run] = MAX(chance->units[run], falls[G_N_ELEMENTS(falls) - 1]);
}

gboolean judge_weigh_up(Judge *judge, GError **error)
{
    if (!choose_measure(judge, error))
        return FALSE;
    judge->growth_rules = (GrowthRules){
        .noise = noise_of_column(judge, judge->measure->key),
        .fail_above = judge->rules->fail_above,
        .ignore_below = judge->rules->ignore_below,
    };
    Noise *noise = &judge->growth_rules.noise;
    judge->old_scale = noise_old_scale(noise);
    Pairing pairing = {
        .measure = judge->measure->key,
        .events = noise->events,
        .takes_only_latest = judge->view->compares_latest,
        .has_native_code = noise->is_of_stack_samples,
    };
    GArray *pairs = judge->pairs = row_pairs_find(judge->tables, &pairing);
    if (noise->can_race)
        races_allow_for(pairs, judge->tables, judge->profiles);
    add_up(judge);
    if (noise->is_of_times)
        allow_for_stalls(&noise->of_amounts, pairs);
    noise->of_amounts.standard_errors = standard_errors_for(&noise->of_amounts, pairs, FALSE);
    noise->of_events.standard_errors = standard_errors_for(&noise->of_events, pairs, TRUE);
    if (!judge->rules->only_totals && (noise->is_exact || noise->events_show_renames))
        renames_find(pairs, &judge->growth_rules);
    return TRUE;
}

gboolean judge_excuses_as_renamed(const Judge *judge, const RowPair *pair)
{
    if (!pair->former || !growth_is_too_much(&judge->growth_rules, &pair->growth, FALSE))
        return FALSE;
    Growth growth = growth_since(&pair->former->growth, &pair->growth);
    return !growth_is_regression(&judge->growth_rules, &growth, FALSE);
}

gboolean judge_is_regression(const Judge *judge, const RowPair *pair)
{
    return !judge->rules->only_totals && !judge_excuses_as_renamed(judge, pair) &&
           growth_is_regression(&judge->growth_rules, &pair->growth, FALSE);
}

char *judge_label(const Judge *judge, const RowPair *pair)
{
    int shown = row_pair_shown_run(pair);
    return table_row_label(judge->tables[shown], pair->rows[shown]);
}

char *judge_old_label(const Judge *judge, const RowPair *pair)
{
    if (judge_excuses_as_renamed(judge, pair))
        return table_row_label(judge->tables[RUN_OLD], pair->former->rows[RUN_OLD]);
    return pair->is_renamed ? table_row_label(judge->tables[RUN_OLD], pair->rows[RUN_OLD]) : NULL;
}
