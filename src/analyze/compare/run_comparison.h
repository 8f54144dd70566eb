/* Compares two runs, view by view. */
#pragma once

#include "analyze/compare/comparison.h"

typedef struct {
    const char *name; /* for messages */
    const Profile *profile;
    const GPtrArray *tables;
} RunTables;

/* A Comparison for each view that both have; NULL if there is none. The warnings of both, and the
 * views that only one has or that are of unlike samples, become remarks in `remarks`. */
GPtrArray *compare_runs(RunTables old, RunTables new, const ComparisonRules *rules,
                        Profile *remarks, GError **error);
