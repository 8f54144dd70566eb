#include "analyze/compare/blind_spot.h"

#include "base/phrase.h"

#include <math.h>

enum {
    /* Advice stops at a run this many times as long, since nobody would record for longer. */
    MOST_LENGTHENING = 128
};

static Phrase whole_percent(double percent)
{
    return phrase_count((gint64)ceil(MIN(percent, 1e15)));
}

/* The least growth that a run with so many times the samples would show. That is the same as making
 * each sample so many times smaller. */
static double least_seen_with_more(GrowthRules rules, const Growth *growth, double times)
{
    for (int run = RUN_OLD; run <= RUN_NEW; run++)
        rules.noise.of_amounts.units[run] /= times;
    return growth_least_seen(&rules, growth);
}

static void add_what_samples_would_do(GString *text, const GrowthRules *rules, const Growth *growth)
{
    for (int times = 2; times <= MOST_LENGTHENING; times *= 2) {
        if (least_seen_with_more(*rules, growth, times) <= rules->fail_above) {
            g_string_append_printf(text, " A run %d times as long would do.", times);
            return;
        }
    }
    double at_best = least_seen_with_more(*rules, growth, MOST_LENGTHENING);
    g_string_append(text, " A longer run would narrow that");
    if (isfinite(at_best))
        g_string_append_printf(text, ", to about %s%% at best", whole_percent(at_best).text);
    g_string_append_c(text, '.');
}

static void add_growth_needed(GString *text, const GrowthRules *rules, const char *subject,
                              const Growth *growth)
{
    const Noise *noise = &rules->noise;
    double percent = growth_least_seen(rules, growth);
    if (isinf(percent))
        g_string_append_printf(text, ": the old run has next to nothing for %s", subject);
    else if (noise->is_judged_by_events)
        g_string_append_printf(text, ": %s would have to grow by %s%% from %s", subject,
                               whole_percent(percent).text,
                               phrase_counted(growth->events[RUN_OLD], noise->event_noun).text);
    else
        g_string_append_printf(text, ": %s would have to grow by %s%%", subject,
                               whole_percent(percent).text);
}

/* `subject` names what has `growth`: a row, or the total. */
static char *describe_noise(const GrowthRules *rules, const char *view, const char *subject,
                            const Growth *growth)
{
    const Noise *noise = &rules->noise;
    GString *text = g_string_new(NULL);
    char asked[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_printf(text, "the %s view has %s to tell growth of %s%% from chance", view,
                    noise->obstacle, g_ascii_formatd(asked, sizeof asked, "%g", rules->fail_above));
    add_growth_needed(text, rules, subject, growth);
    g_string_append_c(text, '.');
    if (noise->is_sampled && !noise->is_judged_by_events)
        add_what_samples_would_do(text, rules, growth);
    if (noise->is_crowded)
        g_string_append(text, " The machine was busy, which blurs .NET's samples.");
    if (noise->advice)
        g_string_append_printf(text, " %s", noise->advice);
    return g_string_free(text, FALSE);
}

static char *describe_race(const char *view, const char *subject, const Growth *growth)
{
    return g_strdup_printf("in the %s view, %s went from %s to %s, which races between threads can "
                           "explain. If it grows in each new recording, the growth is real.",
                           view, subject, phrase_count(growth->amounts[RUN_OLD]).text,
                           phrase_count(growth->amounts[RUN_NEW]).text);
}

/* Finds the row in which the least growth would be seen. Returns NULL for the total, if that is
 * clear enough or is all there is to go by. */
static const RowPair *find_clearest_row(const Judge *judge, double *least_seen)
{
    const GrowthRules *rules = &judge->growth_rules;
    const RowPair *clearest = NULL;
    *least_seen = INFINITY;
    for (guint32 i = 0; i < judge->pairs->len; i++) {
        const RowPair *pair = row_pair_at(judge->pairs, i);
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
static const RowPair *find_doubtful_row(const Judge *judge)
{
    const RowPair *doubtful = NULL;
    for (guint32 i = 0; i < judge->pairs->len && !judge->growth_rules.noise.is_judged_by_events;
         i++) {
        const RowPair *pair = row_pair_at(judge->pairs, i);
        if (pair->is_chosen && !pair->is_inexact && !judge_excuses_as_renamed(judge, pair) &&
            growth_is_too_much(&judge->growth_rules, &pair->growth, FALSE) &&
            !judge_is_regression(judge, pair) &&
            (!doubtful || row_pair_change(pair) > row_pair_change(doubtful)))
            doubtful = pair;
    }
    return doubtful;
}

/* Exact counts leave no doubt, except where threads race. */
static char *describe_racing_growth(const Judge *judge)
{
    const RowPair *row = find_doubtful_row(judge);
    if (row && row->growth.can_race) {
        g_autofree char *label = judge_label(judge, row);
        return describe_race(judge->view->name, label, &row->growth);
    }
    if (judge->has_total && judge->total.racing[RUN_NEW].amount > 0 &&
        growth_is_too_much(&judge->growth_rules, &judge->total, TRUE))
        return describe_race(judge->view->name, "the total", &judge->total);
    return NULL;
}

BlindSpot blind_spot_find(const Judge *judge, gboolean has_regression)
{
    const GrowthRules *rules = &judge->growth_rules;
    BlindSpot spot = {0};
    gboolean nothing_happened = judge->pairs->len == 0 && !rules->noise.is_of_stack_samples;
    if (rules->fail_above < 0 || nothing_happened)
        return spot;
    if (rules->noise.is_exact) {
        spot.sentence = has_regression ? NULL : describe_racing_growth(judge);
        return spot;
    }
    const RowPair *row = find_clearest_row(judge, &spot.least_seen);
    const Growth *growth = row ? &row->growth : &judge->total;
    gboolean total_is_doubtful = judge->has_total && !rules->noise.is_judged_by_events &&
                                 growth_is_too_much(rules, &judge->total, TRUE);
    if (spot.least_seen <= rules->fail_above) {
        row = find_doubtful_row(judge);
        growth = row ? &row->growth : total_is_doubtful ? &judge->total : NULL;
    }
    if (!growth || has_regression)
        return spot;
    g_autofree char *label = row ? judge_label(judge, row) : NULL;
    spot.sentence = describe_noise(rules, judge->view->name, label ? label : "the total", growth);
    return spot;
}
