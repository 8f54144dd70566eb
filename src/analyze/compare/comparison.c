#include "analyze/compare/comparison.h"

#include "base/phrase.h"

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
                    amounts[RUN_OLD] > 0 ? phrase_change(growth_hundredths(growth)).text
                    : amounts[RUN_NEW]   ? "new"
                                         : "none");
    if (growth_is_by_chance(&judge->growth_rules, growth))
        g_string_append(text, ", which chance explains");
    else if (growth_shows_in_events(&judge->growth_rules, growth) && noise->is_of_times)
        g_string_append_printf(text, ", with %s for %s",
                               phrase_counted(growth->events[RUN_NEW], noise->event_noun).text,
                               phrase_count(growth->events[RUN_OLD]).text);
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static void describe_total(const Judge *judge, Comparison *comparison)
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

/* A row of a tree is known by its whole path. */
static char *path_of(const Judge *judge, guint32 place)
{
    gsize depth = row_pair_at(judge->pairs, place)->depth;
    g_auto(GStrv) labels = g_new0(char *, depth + 2);
    for (; place != ROW_NONE; place = row_pair_at(judge->pairs, place)->parent)
        labels[depth--] = judge_label(judge, row_pair_at(judge->pairs, place));
    return g_strjoinv(judge->view->is_inverted ? ", called by " : PATH_SEPARATOR, labels);
}

static char *describe_row(const Judge *judge, guint32 place)
{
    const RowPair *pair = row_pair_at(judge->pairs, place);
    g_autofree char *path = path_of(judge, place);
    g_autofree char *old_label = judge_old_label(judge, pair);
    g_autofree char *subject =
        g_strdup_printf("In %s, %s%s%s", judge->view->name, path,
                        old_label ? ", taken to be the old " : "", old_label ? old_label : "");
    return describe(judge, subject, &pair->growth);
}

static int compare_changes(const void *a, const void *b, void *pairs)
{
    double left = row_pair_change(row_pair_at(pairs, *(const guint32 *)a));
    double right = row_pair_change(row_pair_at(pairs, *(const guint32 *)b));
    return (left < right) - (left > right);
}

static void list_regressions(const Judge *judge, Comparison *comparison, GArray *regressed)
{
    g_array_sort_with_data(regressed, compare_changes, judge->pairs);
    for (guint i = 0; i < MIN(regressed->len, MOST_REGRESSIONS_SAID); i++)
        g_ptr_array_add(comparison->regressions,
                        describe_row(judge, g_array_index(regressed, guint32, i)));
    comparison->regression_count += regressed->len;
}

Comparison *comparison_new(const Judge *judge)
{
    Comparison *comparison = g_new0(Comparison, 1);
    comparison->regressions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) regressed = change_table_fill(&comparison->changes, judge);
    describe_total(judge, comparison);
    list_regressions(judge, comparison, regressed);
    comparison->blind_spot = blind_spot_find(judge, comparison->regression_count > 0);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    change_table_clear(&comparison->changes);
    g_ptr_array_unref(comparison->regressions);
    g_free(comparison->total);
    g_free(comparison->blind_spot.sentence);
    g_free(comparison);
}
