/* Pairs the rows of one view in two runs, and works out the rules that they are judged by. */
#pragma once

#include "analyze/compare/row_pairs.h"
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

typedef struct {
    const View *view;
    const ComparisonRules *rules;
    /* These two are indexed by RUN_OLD and RUN_NEW. */
    const Table *tables[2];
    const Profile *profiles[2];

    /* The rest is set by judge_weigh_up. */
    const Column *measure;
    GArray *pairs; /* RowPair */
    GrowthRules growth_rules;
    double old_scale; /* what the old run's amounts were multiplied by */
    gboolean has_total;
    Growth total;  /* where rows overlap and there is none, the highest amounts */
    guint renamed; /* how many of the chosen pairs differ in generated numbers */
} Judge;

Judge judge_make(ComparedRun old, ComparedRun new, const ComparisonRules *rules);
void judge_clear(Judge *judge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judge, judge_clear)

/* Whether the runs have a measure in common, but only one that counts different things in each. */
gboolean judge_finds_incomparable(const Judge *judge);
/* Fails if the runs have no measure in common. */
gboolean judge_weigh_up(Judge *judge, GError **error);

gboolean judge_is_regression(const Judge *judge, const RowPair *pair);
/* Whether the row would be a regression, but for the old row that it is taken to be. */
gboolean judge_excuses_as_renamed(const Judge *judge, const RowPair *pair);
char *judge_label(const Judge *judge, const RowPair *pair);
/* NULL unless the row is taken to have had another name. */
char *judge_old_label(const Judge *judge, const RowPair *pair);
