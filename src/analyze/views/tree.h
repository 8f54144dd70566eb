/* What the tree and callers views share with the page: a call tree for each measure. */
#pragma once

#include "analyze/calls/call_tree.h"
#include "analyze/views/view.h"

enum {
    TREE_ALL_COLUMNS = 10
};

/* The columns of all measures together. A finished table has only those of its own. */
extern const Column tree_all_columns[TREE_ALL_COLUMNS];

/* Indexed by TREE_METHOD and its fellows. */
const Column *tree_columns(const TreeMeasure *measure);

typedef struct {
    ViewContext context;
    ViewList measures;
    CallTree *trees[MOST_VIEWS]; /* one for each of `measures` */
    CallTree *tree;              /* set by tree_analysis_choose */
    gboolean keeps_threads_apart;
} TreeAnalysis;

void *tree_analysis_start(const ViewContext *context);
void tree_analysis_consume(void *state, Batch *batch);
/* Picks the tree to show, and gives the table its columns and its whole. */
void tree_analysis_choose(TreeAnalysis *analysis, Table *table);
void tree_analysis_free(TreeAnalysis *analysis);
