/* Reads two runs or AOT profiles, compares them, and makes the report of what changed. */
#pragma once

#include "analyze/compare/verdict.h"
#include "diff/run.h"

typedef struct {
    char **paths;      /* the old and the new */
    char **assemblies; /* for token files; may be NULL */
    const Query *query;
    char **patterns; /* those of the query's `match`, as they were typed; may be NULL */
    /* A summary of two lists of methods is a single table, which has this limit. */
    guint single_table_limit;
    ComparisonRules rules;
    Progress progress;
} DiffRequest;

typedef struct {
    Report report;
    GPtrArray *comparisons; /* Comparison *, one for each of the report's tables */
    gboolean is_whole;      /* every view of both runs was compared, with no data missing */
    Verdict verdict;

    /* The report borrows from these. */
    Query query;
    DiffRun runs[2];
    Profile *remarks;
    Table *checks;
} Diff;

/* Fills in a diff that is all zero. It needs clearing even after a failure. */
gboolean diff_make(Diff *diff, const DiffRequest *request, GError **error);
void diff_clear(Diff *diff);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diff, diff_clear)
