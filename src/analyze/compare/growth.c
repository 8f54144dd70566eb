#include "analyze/compare/growth.h"

#include <math.h>

enum {
    DEFAULT_IGNORE_BELOW_PERCENT = 1,
    /* Even exact counts move by a few with hash codes, finalizers and what is in a folder. */
    LEAST_EVENTS = 10,
    LEAST_TIME_NS = 1000000,
};

Growth growth_since(const Growth *old, const Growth *new)
{
    Growth growth = *new;
    growth.amounts[RUN_OLD] = old->amounts[RUN_OLD];
    growth.events[RUN_OLD] = old->events[RUN_OLD];
    return growth;
}

static double rise_within(const gint64 numbers[2], int later, double most)
{
    return CLAMP((double)numbers[later] - (double)numbers[!later], 0, most);
}

void growth_add_racing(Growth *total, const Growth *row)
{
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        total->racing[run].amount += rise_within(row->amounts, run, row->racing[run].amount);
        total->racing[run].events += rise_within(row->events, run, row->racing[run].events);
    }
}

/* Races add nothing to times, whose noise already allows for waiting. */
static double racing_amount(const GrowthRules *rules, const Growth *growth, int later)
{
    return rules->noise.is_of_times ? 0 : growth->racing[later].amount;
}

static double amount_limit(const GrowthRules *rules, const Growth *growth, int later)
{
    double rest[2];
    for (int run = RUN_OLD; run <= RUN_NEW; run++)
        rest[run] = rules->wholes[run] - (double)growth->amounts[run];
    return chance_limit(&rules->noise.of_amounts, later, (double)growth->amounts[!later], rest) +
           (double)growth->inexact_change + racing_amount(rules, growth, later);
}

static double event_limit(const GrowthRules *rules, const Growth *growth, int later)
{
    if (!rules->noise.event_noun)
        return INFINITY;
    double events = (double)growth->events[!later];
    double limit = chance_limit(&rules->noise.of_events, later, events, (double[]){0, 0});
    return MAX(limit, events + LEAST_EVENTS - 1) + growth->racing[later].events;
}

static gboolean amount_rose(const GrowthRules *rules, const Growth *growth, int later)
{
    return (double)growth->amounts[later] > amount_limit(rules, growth, later);
}

static gboolean events_rose(const GrowthRules *rules, const Growth *growth, int later)
{
    return (double)growth->events[later] > event_limit(rules, growth, later);
}

static double percent_above(double later, double earlier)
{
    return earlier > 0 ? 100 * (later - earlier) / earlier : INFINITY;
}

static double percent_risen(const gint64 numbers[2], int later)
{
    return percent_above((double)numbers[later], (double)numbers[!later]);
}

gint64 growth_hundredths(const Growth *growth)
{
    const gint64 *amounts = growth->amounts;
    double hundredths =
        1e4 * ((double)amounts[RUN_NEW] - (double)amounts[RUN_OLD]) / (double)amounts[RUN_OLD];
    return amounts[RUN_OLD] > 0 ? llround(CLAMP(hundredths, -1e15, 1e15)) : CELL_NULL;
}

double growth_noise(const GrowthRules *rules, const Growth *growth)
{
    return amount_limit(rules, growth, RUN_NEW) - (double)growth->amounts[RUN_OLD];
}

double growth_least_seen(const GrowthRules *rules, const Growth *growth)
{
    if (rules->noise.is_judged_by_events)
        return percent_above(event_limit(rules, growth, RUN_NEW), (double)growth->events[RUN_OLD]);
    return percent_above(amount_limit(rules, growth, RUN_NEW), (double)growth->amounts[RUN_OLD]);
}

gboolean growth_shows_in_events(const GrowthRules *rules, const Growth *growth)
{
    double unraced = (double)growth->events[RUN_NEW] - growth->racing[RUN_NEW].events;
    return rules->fail_above >= 0 && events_rose(rules, growth, RUN_NEW) &&
           percent_above(unraced, (double)growth->events[RUN_OLD]) > rules->fail_above;
}

gboolean growth_is_by_chance(const GrowthRules *rules, const Growth *growth)
{
    if (growth->amounts[RUN_NEW] == growth->amounts[RUN_OLD])
        return FALSE;
    int larger = growth->amounts[RUN_NEW] > growth->amounts[RUN_OLD] ? RUN_NEW : RUN_OLD;
    /* One call more in a thousand does not explain twice the time. */
    gboolean events_explain_half =
        events_rose(rules, growth, larger) &&
        2 * percent_risen(growth->events, larger) >= percent_risen(growth->amounts, larger);
    return !amount_rose(rules, growth, larger) && !events_explain_half &&
           !(larger == RUN_NEW && growth_shows_in_events(rules, growth));
}

/* An exact count has no noise to hide in, so other rows' size does not matter to it. */
static double least_change_of_row(const GrowthRules *rules, const Growth *growth)
{
    if (rules->ignore_below >= 0)
        return rules->ignore_below / 100 * rules->total;
    double least = DEFAULT_IGNORE_BELOW_PERCENT / 100.0 * rules->total;
    int run = growth->events[RUN_OLD] > 0 ? RUN_OLD : RUN_NEW;
    if (!rules->noise.is_exact || growth->can_race || growth->events[run] <= 0)
        return least;
    double size_of_event = (double)growth->amounts[run] / (double)growth->events[run];
    return MIN(least, LEAST_EVENTS * size_of_event);
}

static gboolean is_too_much_without(double excused, const GrowthRules *rules, const Growth *growth,
                                    gboolean is_total)
{
    double change = (double)growth->amounts[RUN_NEW] - (double)growth->amounts[RUN_OLD] - excused;
    double least = is_total ? 0 : least_change_of_row(rules, growth);
    if (rules->noise.is_of_times && rules->ignore_below != 0)
        least = MAX(least, LEAST_TIME_NS);
    return rules->fail_above >= 0 && change > 0 && change >= least &&
           100 * change > rules->fail_above * (double)growth->amounts[RUN_OLD];
}

gboolean growth_is_too_much(const GrowthRules *rules, const Growth *growth, gboolean is_total)
{
    return is_too_much_without(0, rules, growth, is_total);
}

/* Growth must be too much even without what races explain. Otherwise one call more would tip a
 * racing row over the threshold. */
gboolean growth_is_regression(const GrowthRules *rules, const Growth *growth, gboolean is_total)
{
    return is_too_much_without(racing_amount(rules, growth, RUN_NEW), rules, growth, is_total) &&
           (amount_rose(rules, growth, RUN_NEW) || growth_shows_in_events(rules, growth));
}
