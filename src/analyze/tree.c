/* The tree view: every path of calls, from the outermost method down. */
#include "analyze/tree.h"

void *tree_analysis_start(const ViewContext *context)
{
    TreeAnalysis *analysis = g_new(TreeAnalysis, 1);
    *analysis = (TreeAnalysis){*context, call_tree_new()};
    return analysis;
}

void tree_analysis_consume(void *state, Batch *batch)
{
    call_tree_add_calls(((TreeAnalysis *)state)->tree, batch);
}

void tree_analysis_end(TreeAnalysis *analysis, Table *table)
{
    for (guint32 id = 1; id < analysis->tree->count; id++) {
        const TreeNode *node = &analysis->tree->nodes[id];
        table->whole += node->parent == 0 ? MAX(node->total_ns, 0) : 0;
    }
    call_tree_free(analysis->tree);
    g_free(analysis);
}

static void finish(void *state, Table *table)
{
    TreeAnalysis *analysis = state;
    call_tree_fill_table(analysis->tree, analysis->context.profile->symbols,
                         analysis->context.depth, table);
    table->title = "Call tree";
    tree_analysis_end(analysis, table);
}

const View tree_view = {
    .name = "tree",
    .help = "every path of calls, from the outermost method down",
    .needs = EVENT_CALLS,
    .batches = BATCH_CALLS,
    .columns = tree_columns,
    .column_count = TREE_COLUMNS,
    .start = tree_analysis_start,
    .consume = tree_analysis_consume,
    .finish = finish,
};
