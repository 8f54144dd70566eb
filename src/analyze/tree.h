/* The state that the tree and callers views share: both start from the tree of all calls. */
#pragma once

#include "analyze/call_tree.h"
#include "analyze/view.h"

typedef struct {
    ViewContext context;
    CallTree *tree;
} TreeAnalysis;

void *tree_analysis_start(const ViewContext *context);
void tree_analysis_consume(void *state, Batch *batch);
/* Sets the table's whole to the time in all outermost calls, and frees the analysis. */
void tree_analysis_end(TreeAnalysis *analysis, Table *table);
