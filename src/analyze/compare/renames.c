#include "analyze/compare/renames.h"

/* Times differ from run to run, but the calls behind them do not. */
static gint64 count_of(const RowPair *pair, int run, const GrowthRules *rules)
{
    return rules->noise.is_exact ? pair->growth.amounts[run] : pair->growth.events[run];
}

typedef struct {
    RowPair *pair;
    gint64 count;
    gboolean is_taken;
} Candidate;

static int compare_counts(const void *a, const void *b)
{
    gint64 left = ((const Candidate *)a)->count;
    gint64 right = ((const Candidate *)b)->count;
    return (left < right) - (left > right);
}

/* The rows of one run that may have another name in the other, highest first. */
static GArray *find_candidates(GArray *pairs, int run, gboolean can_race, const GrowthRules *rules)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < pairs->len; i++) {
        RowPair *pair = &g_array_index(pairs, RowPair, i);
        Candidate candidate = {.pair = pair, .count = count_of(pair, run, rules)};
        if ((!pair->rows[!run] || pair->may_be_renumbered) && candidate.count > 0 &&
            candidate.count != count_of(pair, !run, rules) && pair->growth.can_race == can_race)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_counts);
    return candidates;
}

static void take(Candidate *old, Candidate *new)
{
    old->is_taken = new->is_taken = TRUE;
    new->pair->former = old->pair;
}

static void match_equal_counts(GArray *olds, GArray *news)
{
    for (guint i = 0, j = 0; i < olds->len && j < news->len;) {
        Candidate *old = &g_array_index(olds, Candidate, i);
        Candidate *new = &g_array_index(news, Candidate, j);
        if (old->count == new->count)
            take(old, new);
        i += old->count >= new->count;
        j += old->count <= new->count;
    }
}

/* The highest old row that is left goes to the highest new row that it accounts for. */
static void match_the_rest(GArray *olds, GArray *news, const GrowthRules *rules)
{
    guint i = 0;
    for (guint j = 0; j < news->len; j++) {
        while (i < olds->len && g_array_index(olds, Candidate, i).is_taken)
            i++;
        if (i == olds->len)
            return;
        Candidate *old = &g_array_index(olds, Candidate, i);
        Candidate *new = &g_array_index(news, Candidate, j);
        Growth growth = growth_since(&old->pair->growth, &new->pair->growth);
        if (!new->is_taken && !growth_is_regression(rules, &growth, FALSE))
            take(old, new);
    }
}

void renames_find(GArray *pairs, const GrowthRules *rules)
{
    /* The rows that races bring and take away do not account for the program's. */
    for (int can_race = FALSE; can_race <= TRUE; can_race++) {
        g_autoptr(GArray) olds = find_candidates(pairs, RUN_OLD, can_race, rules);
        g_autoptr(GArray) news = find_candidates(pairs, RUN_NEW, can_race, rules);
        match_equal_counts(olds, news);
        match_the_rest(olds, news, rules);
    }
}
