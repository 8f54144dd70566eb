/* How far an amount can move between two runs of the same work. docs/diff.md explains the rules. */
#pragma once

#include <glib.h>

enum {
    RUN_OLD,
    RUN_NEW,
};

/* With no units and all factors 1, amounts are exact. A factor may be INFINITY. */
typedef struct {
    /* By run: an amount is taken to be made of independent units of this size, such as samples. */
    double units[2];
    /* How many times as much the same work can come to: all of it, and one row against the rest. */
    double slowdowns[2];
    double unevenness;
    /* The share of the whole run that can move from row to row. */
    double drift;
    double standard_errors;
} Chance;

/* The same for both runs. */
static inline Chance chance_within(double unit, double slowdown, double unevenness)
{
    return (Chance){
        .units = {unit, unit}, .slowdowns = {slowdown, slowdown}, .unevenness = unevenness};
}

#define CHANCE_NONE ((Chance){.slowdowns = {1, 1}, .unevenness = 1})

/* The most that chance lets a row come to in the run `later`, given its amount in the other one.
 * `rest` is what all the other rows come to, by run. */
double chance_limit(const Chance *chance, int later, double earlier_amount, const double rest[2]);

/* How many standard errors keep false alarms rare when so many rows are tested at once. */
double chance_standard_errors(guint tested_rows);
