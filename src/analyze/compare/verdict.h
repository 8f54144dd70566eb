/* What `diff --fail-above` concludes from the comparisons of two runs. */
#pragma once

#include "analyze/compare/comparison.h"

/* The worst of several is the highest. */
typedef enum {
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE, /* no regression was seen, but one of the size asked for could be hidden
                           */
    VERDICT_REGRESSION,
} Verdict;

extern const char *const verdict_names[];

/* `is_whole` says that every view of both runs was compared, with no data missing. */
Verdict verdict_of_runs(const GPtrArray *comparisons, gboolean is_whole);
/* A row for each comparison, whose texts it borrows. */
Table *verdict_checks(const GPtrArray *comparisons);
