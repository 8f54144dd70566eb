#include "analyze/compare/verdict.h"

#include <math.h>

const char *const verdict_names[] = {
    [VERDICT_PASS] = "pass",
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_REGRESSION] = "regression",
};

enum {
    VIEW,
    MEASURE,
    VERDICT,
    LEAST_SEEN,
    REASON,
    COLUMNS
};

static const Column columns[COLUMNS] = {
    [VIEW] = {"view", NULL, COLUMN_NAME},
    [MEASURE] = {"measure", NULL, COLUMN_TEXT},
    [VERDICT] = {"verdict", NULL, COLUMN_TEXT},
    [LEAST_SEEN] = {"least_seen_percent", NULL, COLUMN_PERCENT},
    [REASON] = {"reason", NULL, COLUMN_TEXT},
};

static Verdict verdict_of_view(const Comparison *comparison)
{
    if (comparison->regression_count)
        return VERDICT_REGRESSION;
    return comparison->blind_spot.sentence ? VERDICT_INCONCLUSIVE : VERDICT_PASS;
}

Verdict verdict_of_runs(const GPtrArray *comparisons, gboolean is_whole)
{
    Verdict worst = is_whole ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
    for (guint i = 0; i < comparisons->len; i++)
        worst = MAX(worst, verdict_of_view(comparisons->pdata[i]));
    return worst;
}

Table *verdict_checks(const GPtrArray *comparisons)
{
    Table *table = table_new(columns, COLUMNS);
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        double least_seen = comparison->blind_spot.least_seen;
        const char *reason = comparison->regression_count ? comparison->regressions->pdata[0]
                                                          : comparison->blind_spot.sentence;
        Cell row[COLUMNS] = {
            [VIEW].text = comparison->changes.table->view,
            [MEASURE].text = comparison->changes.table->measure,
            [VERDICT].text = verdict_names[verdict_of_view(comparison)],
            [LEAST_SEEN].number = isinf(least_seen) ? CELL_NULL : whole_amount(100 * least_seen),
            [REASON].text = reason ? reason : "",
        };
        table_add_row(table, ROW_NONE, row);
    }
    return table;
}
