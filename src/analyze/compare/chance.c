#include "analyze/compare/chance.h"

#include <math.h>

/* This is the rate in each view. A summary compares several, and must stay under 1 in 100 in all.
 */
static const double false_alarm_rate = 0.001;

enum {
    /* With fewer units, the rest of a run says nothing about the machine's speed. */
    LEAST_UNITS_OF_A_YARDSTICK = 20,
};

double chance_standard_errors(guint tested_rows)
{
    double rate_of_a_row = false_alarm_rate / MAX(tested_rows, 1);
    double errors = 0;
    while (erfc(errors / G_SQRT2) / 2 > rate_of_a_row)
        errors += 0.01;
    return errors;
}

typedef struct {
    double ratio;
    double relative_variance; /* of the ratio, if it is itself an estimate */
} Expectation;

/* The score test for two Poisson counts, solved for the later one. With a and b the amounts, u and
 * v their units, and k the ratio, b - ka has the variance k (av + bu). */
static double limit_at(const Chance *chance, int later, double amount, Expectation expectation)
{
    double ratio = expectation.ratio;
    if (isinf(ratio))
        return INFINITY;
    double squared_errors = chance->standard_errors * chance->standard_errors;
    double expected = ratio * amount;
    double half_slope = squared_errors * ratio * chance->units[!later] / 2;
    double variance = expected * (chance->units[later] + ratio * chance->units[!later]) +
                      expected * expected * expectation.relative_variance;
    return expected + half_slope + sqrt(half_slope * half_slope + squared_errors * variance);
}

/* A row that kept its amount has not grown because the others shrank, so the ratio is at least 1.
 */
static Expectation pace_of_rest(const Chance *chance, int later, const double rest[2])
{
    Expectation pace = {0};
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        if (rest[run] <= LEAST_UNITS_OF_A_YARDSTICK * chance->units[run])
            return (Expectation){INFINITY};
        pace.relative_variance += chance->units[run] / rest[run];
    }
    pace.ratio = chance->unevenness * MAX(rest[later] / rest[!later], 1);
    return pace;
}

double chance_limit(const Chance *chance, int later, double earlier_amount, const double rest[2])
{
    double amount = MAX(earlier_amount, 0);
    double on_any_machine =
        limit_at(chance, later, amount, (Expectation){chance->slowdowns[later]});
    double on_this_machine = limit_at(chance, later, amount, pace_of_rest(chance, later, rest));
    return earlier_amount - amount + MIN(on_any_machine, on_this_machine) +
           chance->drift * MAX(rest[later], 0);
}
