/* Compares one view of two runs, row by row. */
#pragma once

#include "analyze/view.h"

typedef struct {
    const char *measure;  /* the key of a column; NULL for the view's own */
    double fail_above;    /* in percent; negative if nothing is to be judged */
    double ignore_below;  /* a change smaller than this percentage of the total is no regression */
    gboolean only_totals; /* no row by itself is a regression */
} ComparisonRules;

typedef struct {
    const Profile *profile;
    const Table *table; /* arranged, with no limit */
} ComparedRun;

enum {
    COMPARISON_MOST_COLUMNS = 12
};

typedef struct {
    Table *table; /* of the rows that changed; its texts and columns are borrowed from here and the
                     runs */
    char *total;  /* a sentence */
    GPtrArray *regressions; /* sentences */
    Column columns[COMPARISON_MOST_COLUMNS];
    char *title;
} Comparison;

/* NULL if the runs have no measure in common. */
Comparison *comparison_new(const View *view, ComparedRun old, ComparedRun new,
                           const ComparisonRules *rules, GError **error);
void comparison_free(Comparison *comparison);
