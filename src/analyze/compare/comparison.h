/* Compares one view of two runs, row by row. */
#pragma once

#include "analyze/views/view.h"

typedef struct {
    const char *measure;  /* the key of a column; NULL for the view's own */
    double fail_above;    /* in percent; negative if nothing is to be judged */
    double ignore_below;  /* a change smaller than this percentage of the total is no regression;
                             negative for the default */
    gboolean only_totals; /* no row by itself is a regression */
    gboolean is_partial;  /* options leave out some rows */
    gboolean keeps_notes; /* of the runs, and not only their warnings */
} ComparisonRules;

typedef struct {
    const Profile *profile;
    const Table *table; /* arranged, with no limit */
} ComparedRun;

enum {
    COMPARISON_MOST_COLUMNS = 16,
    MOST_REGRESSIONS_SAID = 10,
};

typedef struct {
    Table *table; /* of the rows that changed; its texts and columns are borrowed from here and the
                     runs */
    char *total;  /* a sentence */
    guint regression_count;
    GPtrArray *regressions; /* sentences on the first few: the total, then the biggest */
    /* With a threshold: the least growth that the largest row would show, in percent, and a
     * sentence if the runs are too noisy for the threshold. */
    double least_seen;
    char *blind_spot;
    GStringChunk *labels;
    Column columns[COMPARISON_MOST_COLUMNS];
    char *title;
} Comparison;

/* NULL if the runs have no measure in common. */
Comparison *comparison_new(const View *view, ComparedRun old, ComparedRun new,
                           const ComparisonRules *rules, GError **error);
void comparison_free(Comparison *comparison);
/* Whether the view is of samples, and the runs took them by different clocks. */
gboolean comparison_has_unlike_samples(const View *view, ComparedRun old, ComparedRun new,
                                       const ComparisonRules *rules);
/* What the old run's samples are multiplied by, to be of the new run's rate. */
double comparison_sample_scale(const Profile *old, const Profile *new);
