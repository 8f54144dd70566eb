#include "analyze/compare/comparison.h"

#include "analyze/compare/blind_spot.h"
#include "analyze/compare/races.h"
#include "analyze/compare/renames.h"
#include "analyze/compare/row_pairs.h"
#include "base/error.h"
#include "base/phrase.h"

#include <math.h>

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
    NOISE,
    DEPTH,
    OWN_COLUMNS
};

typedef struct {
    const View *view;
    const ComparisonRules *rules;
    const Column *measure;
    const Table *tables[2];
    const Profile *profiles[2];
    GrowthRules growth_rules;
    double old_scale;
    gboolean has_total;
    Growth total; /* or, where there is none, the highest amounts */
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

static gboolean is_of_unlike_samples(const Judge *judge, const char *key)
{
    return noise_is_of_samples(judge->tables[RUN_NEW]->topic, key) &&
           !noise_samples_are_alike(judge->profiles[RUN_OLD], judge->profiles[RUN_NEW]);
}

/* The first of the wanted columns that both runs have, or -1. */
static int find_measure(const Judge *judge, gboolean takes_unlike_samples)
{
    const Table *table = judge->tables[RUN_NEW];
    const char *typed = judge->rules->measure;
    int column = typed ? table_find_typed_column(table, typed) : -1;
    const char *const *wanted =
        typed ? (const char *[]){column < 0 ? NULL : table->columns[column].key, NULL}
              : judge->view->compared_by;
    for (; *wanted; wanted++) {
        if (has_amounts(judge->tables[RUN_OLD], *wanted) && has_amounts(table, *wanted) &&
            (takes_unlike_samples || !is_of_unlike_samples(judge, *wanted)))
            return table_find_column(table, *wanted);
    }
    return -1;
}

static Judge judge_make(const View *view, ComparedRun old, ComparedRun new,
                        const ComparisonRules *rules)
{
    return (Judge){view, rules, .tables = {old.table, new.table},
                   .profiles = {old.profile, new.profile}, .old_scale = 1};
}

gboolean comparison_has_unlike_samples(const View *view, ComparedRun old, ComparedRun new,
                                       const ComparisonRules *rules)
{
    Judge judge = judge_make(view, old, new, rules);
    return find_measure(&judge, FALSE) < 0 && find_measure(&judge, TRUE) >= 0;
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
                      "the %s view is weighed by other events in each run; choose one with --by",
                      view->name);
}

double comparison_sample_scale(const Profile *old, const Profile *new)
{
    return old->reported_rate && new->reported_rate
               ? (double)new->reported_rate / old->reported_rate
               : 1;
}

static gint64 percent_of(const gint64 amounts[2])
{
    double hundredths =
        1e4 * ((double)amounts[RUN_NEW] - (double)amounts[RUN_OLD]) / (double)amounts[RUN_OLD];
    return amounts[RUN_OLD] > 0 ? llround(CLAMP(hundredths, -1e15, 1e15)) : CELL_NULL;
}

static char *describe(const Judge *judge, const char *subject, const Growth *growth)
{
    const gint64 *amounts = growth->amounts;
    const Noise *noise = &judge->growth_rules.noise;
    Phrase (*phrase)(gint64) = judge->measure->type == COLUMN_TIME ? phrase_duration : phrase_count;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s%s went from %s to %s (%s", subject,
                    judge->measure->summing == SUM_HIGHEST ? "the highest " : "",
                    judge->measure->key, phrase(amounts[RUN_OLD]).text,
                    phrase(amounts[RUN_NEW]).text,
                    amounts[RUN_OLD] > 0 ? phrase_change(percent_of(amounts)).text
                    : amounts[RUN_NEW]   ? "new"
                                         : "none");
    if (growth_is_by_chance(&judge->growth_rules, growth))
        g_string_append(text, ", which chance explains");
    else if (growth_shows_in_events(&judge->growth_rules, growth) && noise_is_of_times(noise))
        g_string_append_printf(text, ", with %s for %s",
                               phrase_counted(growth->events[RUN_NEW], noise->event_noun).text,
                               phrase_count(growth->events[RUN_OLD]).text);
    return g_string_free(g_string_append_c(text, ')'), FALSE);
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
        [NOISE] = {"noise", NULL, type},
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

/* Whether it would fail, but for the old row that it is taken to be. */
static gboolean is_excused_as_renamed(const Judge *judge, const RowPair *pair)
{
    if (!pair->former || !growth_is_too_much(&judge->growth_rules, &pair->growth, FALSE))
        return FALSE;
    Growth growth = growth_since(&pair->former->growth, &pair->growth);
    return !growth_is_regression(&judge->growth_rules, &growth, FALSE);
}

static gboolean is_regression(const Judge *judge, const RowPair *pair)
{
    return !judge->rules->only_totals && !is_excused_as_renamed(judge, pair) &&
           growth_is_regression(&judge->growth_rules, &pair->growth, FALSE);
}

/* NULL unless the row is taken to have had another name. */
static char *old_label_of(const Judge *judge, const RowPair *pair)
{
    if (is_excused_as_renamed(judge, pair))
        return table_row_label(judge->tables[RUN_OLD], pair->former->rows[RUN_OLD]);
    return pair->is_renamed ? table_row_label(judge->tables[RUN_OLD], pair->rows[RUN_OLD]) : NULL;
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
    own[OLD].number = pair->growth.amounts[RUN_OLD];
    own[NEW].number = pair->growth.amounts[RUN_NEW];
    own[CHANGE].number = own[NEW].number - own[OLD].number;
    own[PERCENT].number = percent_of(pair->growth.amounts);
    own[MAGNITUDE].number = ABS(own[CHANGE].number);
    own[BY_CHANCE].number = growth_is_by_chance(&judge->growth_rules, &pair->growth);
    own[REGRESSION].number = is_regression(judge, pair);
    double noise = growth_noise(&judge->growth_rules, &pair->growth);
    own[NOISE].number = isinf(noise) ? CELL_NULL : whole_amount(floor(noise));
    own[OLD_NAME].text = pair->rows[RUN_OLD]
                             ? pair->rows[RUN_OLD][table_name_column(judge->tables[RUN_OLD])].text
                             : "";
    own[DEPTH].number = pair->depth;
    g_autofree char *old_label = old_label_of(judge, pair);
    cells[judge->renamed_from].text =
        old_label ? g_string_chunk_insert(comparison->labels, old_label) : "";
    return table_add_row(comparison->table, parent, cells);
}

static const RowPair *pair_at(const GArray *pairs, guint32 place)
{
    return &g_array_index(pairs, RowPair, place);
}

static double change_of(const RowPair *pair)
{
    return (double)pair->growth.amounts[RUN_NEW] - (double)pair->growth.amounts[RUN_OLD];
}

/* A row of a tree stays if anything under it changed. Adds the places of the pairs that are
 * regressions to `regressed`. */
static void add_changed_rows(const Judge *judge, Comparison *comparison, const GArray *pairs,
                             GArray *regressed)
{
    g_autofree gboolean *is_kept = g_new0(gboolean, pairs->len + 1);
    g_autofree guint32 *rows = g_new(guint32, pairs->len + 1);
    for (guint32 i = pairs->len; i-- > 0;) {
        const RowPair *pair = pair_at(pairs, i);
        is_kept[i] |=
            pair->is_chosen && pair->growth.amounts[RUN_OLD] != pair->growth.amounts[RUN_NEW];
        if (is_kept[i] && pair->parent != ROW_NONE)
            is_kept[pair->parent] = TRUE;
    }
    for (guint32 i = 0; i < pairs->len; i++) {
        const RowPair *pair = pair_at(pairs, i);
        if (!is_kept[i])
            continue;
        rows[i] = add_row(judge, comparison, pair,
                          pair->parent == ROW_NONE ? ROW_NONE : rows[pair->parent]);
        if (table_row(comparison->table, rows[i])[judge->texts + REGRESSION].number)
            g_array_append_val(regressed, i);
    }
}

/* What starting to record takes is ours, and is mostly waiting for other threads. */
static gboolean is_the_profiler(const Judge *judge, const RowPair *pair)
{
    int shown = pair->rows[RUN_NEW] ? RUN_NEW : RUN_OLD;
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
    if (judge->growth_rules.noise.kind != NOISE_SAMPLES)
        total->inexact_change = cell_sum(total->inexact_change, growth->inexact_change);
}

/* Only the outermost rows of a tree are sure not to overlap, and a list does not say which those
 * are. */
static void add_up(Judge *judge, GArray *pairs)
{
    gboolean is_nested = judge->measure->summing == SUM_NESTED;
    gboolean is_inverted = judge->view->is_inverted;
    judge->has_total =
        !is_nested || (table_find_column(judge->tables[RUN_NEW], "depth") >= 0 && !is_inverted);
    double *wholes = judge->growth_rules.wholes;
    for (guint i = 0; i < pairs->len; i++) {
        RowPair *pair = &g_array_index(pairs, RowPair, i);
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

/* The more rows are tested, the further one must stand out. A row of a few steps cannot stand out
 * at all, and so is no test. */
static double standard_errors_for(const Chance *chance, const GArray *pairs, gboolean of_events)
{
    const double least_steps = 10;
    double unit = MAX(chance->units[RUN_OLD], chance->units[RUN_NEW]);
    guint tests = 1; /* of the total */
    for (guint32 i = 0; i < pairs->len; i++) {
        const Growth *growth = &pair_at(pairs, i)->growth;
        const gint64 *numbers = of_events ? growth->events : growth->amounts;
        tests += pair_at(pairs, i)->is_chosen &&
                 (double)numbers[RUN_OLD] + (double)numbers[RUN_NEW] >= least_steps * unit;
    }
    return chance_standard_errors(tests);
}

/* Rows that fell show how long the machine stalled the old run. The greatest two may be real gains.
 */
static void allow_for_stalls(Chance *chance, const GArray *pairs)
{
    double falls[3] = {0}; /* greatest first */
    for (guint32 i = 0; i < pairs->len; i++) {
        double fall = -change_of(pair_at(pairs, i));
        for (size_t rank = 0; rank < G_N_ELEMENTS(falls); rank++) {
            double lesser = MIN(fall, falls[rank]);
            falls[rank] = MAX(fall, falls[rank]);
            fall = lesser;
        }
    }
    for (int run = RUN_OLD; run <= RUN_NEW; run++)
        chance->units[run] = MAX(chance->units[run], falls[G_N_ELEMENTS(falls) - 1]);
}

/* Pairs the rows, and works out the rules that they are judged by. */
static GArray *weigh_up(Judge *judge)
{
    EventSet topic = judge->tables[RUN_NEW]->topic;
    if (noise_is_of_samples(topic, judge->measure->key))
        judge->old_scale =
            comparison_sample_scale(judge->profiles[RUN_OLD], judge->profiles[RUN_NEW]);
    judge->growth_rules = (GrowthRules){
        .noise = noise_of_measure(topic, judge->measure, judge->profiles, judge->old_scale),
        .fail_above = judge->rules->fail_above,
        .ignore_below = judge->rules->ignore_below,
    };
    Noise *noise = &judge->growth_rules.noise;
    GArray *pairs = row_pairs_find(judge->view, judge->tables, judge->measure->key, &noise->events);
    if (noise_is_of_work(noise, topic))
        races_allow_for(pairs, judge->tables, judge->profiles);
    add_up(judge, pairs);
    if (noise_is_of_times(noise))
        allow_for_stalls(&noise->of_amounts, pairs);
    noise->of_amounts.standard_errors = standard_errors_for(&noise->of_amounts, pairs, FALSE);
    noise->of_events.standard_errors = standard_errors_for(&noise->of_events, pairs, TRUE);
    if (!judge->rules->only_totals && (noise_is_none(noise) || noise->kind == NOISE_TIMED_CALLS))
        renames_find(pairs, &judge->growth_rules);
    return pairs;
}

static void judge_total(const Judge *judge, Comparison *comparison)
{
    g_autofree char *subject =
        g_strconcat(judge->rules->is_partial ? "In the chosen rows of " : "In all of ",
                    judge->view->name, NULL);
    g_autofree char *total = judge->has_total
                                 ? describe(judge, subject, &judge->total)
                                 : g_strdup_printf("%s: %s has no total, since rows overlap",
                                                   subject, judge->measure->key);
    GString *text = g_string_new(total);
    if (judge->old_scale != 1)
        g_string_append(text, "; old samples are scaled to the new rate");
    if (judge->renamed)
        g_string_append_printf(text, "; %s taken as renumbered",
                               phrase_counted(judge->renamed, "generated name").text);
    comparison->total = g_string_free(g_string_append_c(text, '.'), FALSE);
    if (judge->has_total && growth_is_regression(&judge->growth_rules, &judge->total, TRUE)) {
        g_ptr_array_add(comparison->regressions, g_steal_pointer(&total));
        comparison->regression_count++;
    }
}

static char *label_of(const Judge *judge, const RowPair *pair)
{
    int shown = pair->rows[RUN_NEW] ? RUN_NEW : RUN_OLD;
    return table_row_label(judge->tables[shown], pair->rows[shown]);
}

/* A row of a tree is known by its whole path. */
static char *path_of(const Judge *judge, const GArray *pairs, guint32 place)
{
    gsize depth = pair_at(pairs, place)->depth;
    g_auto(GStrv) labels = g_new0(char *, depth + 2);
    for (; place != ROW_NONE; place = pair_at(pairs, place)->parent)
        labels[depth--] = label_of(judge, pair_at(pairs, place));
    return g_strjoinv(judge->view->is_inverted ? ", called by " : PATH_SEPARATOR, labels);
}

static char *describe_row(const Judge *judge, const GArray *pairs, guint32 place)
{
    const RowPair *pair = pair_at(pairs, place);
    g_autofree char *path = path_of(judge, pairs, place);
    g_autofree char *old_label = old_label_of(judge, pair);
    g_autofree char *subject =
        g_strdup_printf("In %s, %s%s%s", judge->view->name, path,
                        old_label ? ", taken to be the old " : "", old_label ? old_label : "");
    return describe(judge, subject, &pair->growth);
}

static int compare_changes(const void *a, const void *b, void *pairs)
{
    double left = change_of(pair_at(pairs, *(const guint32 *)a));
    double right = change_of(pair_at(pairs, *(const guint32 *)b));
    return (left < right) - (left > right);
}

static void list_regressions(const Judge *judge, Comparison *comparison, GArray *pairs,
                             GArray *regressed)
{
    g_array_sort_with_data(regressed, compare_changes, pairs);
    for (guint i = 0; i < MIN(regressed->len, MOST_REGRESSIONS_SAID); i++)
        g_ptr_array_add(comparison->regressions,
                        describe_row(judge, pairs, g_array_index(regressed, guint32, i)));
    comparison->regression_count += regressed->len;
}

/* The row that shows growth soonest; NULL for the total, if that will do or is all there is to go
 * by. */
static const RowPair *find_clearest_row(const Judge *judge, const GArray *pairs, double *least_seen)
{
    const GrowthRules *rules = &judge->growth_rules;
    const RowPair *clearest = NULL;
    *least_seen = INFINITY;
    for (guint32 i = 0; i < pairs->len; i++) {
        const RowPair *pair = pair_at(pairs, i);
        double seen = pair->is_chosen ? growth_least_seen(rules, &pair->growth) : INFINITY;
        if (seen < *least_seen) {
            *least_seen = seen;
            clearest = pair;
        }
    }
    double of_total = judge->has_total ? growth_least_seen(rules, &judge->total) : INFINITY;
    if (of_total >= *least_seen ||
        (clearest && of_total > rules->fail_above && !rules->noise.is_judged_by_events))
        return clearest;
    *least_seen = of_total;
    return NULL;
}

/* The row that grew most of those that are let off for their noise alone, or NULL. */
static const RowPair *find_doubtful_row(const Judge *judge, const GArray *pairs)
{
    const RowPair *doubtful = NULL;
    for (guint32 i = 0; i < pairs->len && !judge->growth_rules.noise.is_judged_by_events; i++) {
        const RowPair *pair = pair_at(pairs, i);
        if (pair->is_chosen && !pair->is_inexact && !is_excused_as_renamed(judge, pair) &&
            growth_is_too_much(&judge->growth_rules, &pair->growth, FALSE) &&
            !is_regression(judge, pair) && (!doubtful || change_of(pair) > change_of(doubtful)))
            doubtful = pair;
    }
    return doubtful;
}

/* Exact counts leave no doubt, except where threads race. */
static char *describe_racing_growth(const Judge *judge, const GArray *pairs)
{
    const RowPair *row = find_doubtful_row(judge, pairs);
    if (row && row->growth.can_race) {
        g_autofree char *label = label_of(judge, row);
        return blind_spot_describe_race(judge->view->name, label, &row->growth);
    }
    if (judge->has_total && judge->total.racing[RUN_NEW].amount > 0 &&
        growth_is_too_much(&judge->growth_rules, &judge->total, TRUE))
        return blind_spot_describe_race(judge->view->name, "the total", &judge->total);
    return NULL;
}

static void find_blind_spot(const Judge *judge, Comparison *comparison, const GArray *pairs)
{
    const GrowthRules *rules = &judge->growth_rules;
    gboolean nothing_happened = pairs->len == 0 && rules->noise.kind != NOISE_SAMPLES;
    if (rules->fail_above < 0 || nothing_happened)
        return;
    if (noise_is_none(&rules->noise)) {
        if (!comparison->regression_count)
            comparison->blind_spot = describe_racing_growth(judge, pairs);
        return;
    }
    const RowPair *row = find_clearest_row(judge, pairs, &comparison->least_seen);
    const Growth *growth = row ? &row->growth : &judge->total;
    gboolean total_is_doubtful = judge->has_total && !rules->noise.is_judged_by_events &&
                                 growth_is_too_much(rules, &judge->total, TRUE);
    if (comparison->least_seen <= rules->fail_above) {
        row = find_doubtful_row(judge, pairs);
        growth = row ? &row->growth : total_is_doubtful ? &judge->total : NULL;
    }
    if (!growth || comparison->regression_count)
        return;
    g_autofree char *label = row ? label_of(judge, row) : NULL;
    comparison->blind_spot =
        blind_spot_describe(rules, judge->view->name, label ? label : "the total", growth);
}

Comparison *comparison_new(const View *view, ComparedRun old, ComparedRun new,
                           const ComparisonRules *rules, GError **error)
{
    Judge judge = judge_make(view, old, new, rules);
    if (!choose_measure(&judge, error))
        return NULL;
    g_autoptr(GArray) pairs = weigh_up(&judge);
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
    g_autoptr(GArray) regressed = g_array_new(FALSE, FALSE, sizeof(guint32));
    add_changed_rows(&judge, comparison, pairs, regressed);
    judge_total(&judge, comparison);
    list_regressions(&judge, comparison, pairs, regressed);
    find_blind_spot(&judge, comparison, pairs);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    table_free(comparison->table);
    g_ptr_array_unref(comparison->regressions);
    g_string_chunk_free(comparison->labels);
    g_free(comparison->total);
    g_free(comparison->blind_spot);
    g_free(comparison->title);
    g_free(comparison);
}
