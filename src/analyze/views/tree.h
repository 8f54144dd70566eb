/* What the tree and callers views share: a tree of stacks, weighed by calls, samples, allocated
 * bytes or throws. */
#pragma once

#include "analyze/calls/call_tree.h"
#include "analyze/views/view.h"

typedef struct {
    const char *name; /* as --by takes it */
    EventSet event;
    BatchKind batch;
    TreeLayout layout;
} TreeMeasure;

enum {
    TREE_MEASURE_COUNT = 4,
    TREE_EVENTS = EVENT_CALLS | EVENT_SAMPLES | EVENT_ALLOC_STACKS | EVENT_EXCEPTIONS,
    TREE_BATCHES = BATCH_CALLS | BATCH_SAMPLE | BATCH_ALLOCATION_STACK | BATCH_THROW,
    TREE_ALL_COLUMNS = 10,
};

/* Without --by, the first that was recorded is shown. */
extern const TreeMeasure tree_measures[TREE_MEASURE_COUNT];
/* The columns of all measures together; a table gets those of one. */
extern const Column tree_all_columns[TREE_ALL_COLUMNS];

typedef struct {
    ViewContext context;
    CallTree *trees[TREE_MEASURE_COUNT];
    CallTree *tree; /* set by tree_analysis_choose */
    gboolean keeps_threads_apart;
} TreeAnalysis;

void *tree_analysis_start(const ViewContext *context);
void tree_analysis_consume(void *state, Batch *batch);
/* Picks the tree to show, and gives the table its columns and its whole. */
void tree_analysis_choose(TreeAnalysis *analysis, Table *table);
void tree_analysis_free(TreeAnalysis *analysis);
