/* The tree view: every path of calls, from the outermost method down. */
#include "analyze/views/tree.h"

/* clang-format off */
#define METHOD_COLUMNS {"method", "Method", COLUMN_NAME}, {"depth", NULL, COLUMN_DEPTH}
#define ASSEMBLY_COLUMN {"assembly", NULL, COLUMN_TEXT}
#define CALLS_COLUMN {"calls", "Calls", COLUMN_COUNT}
#define TIME_COLUMNS \
    {"self_ns", "Self ms", COLUMN_TIME}, \
    {"total_ns", "Total ms", COLUMN_TIME, .summing = SUM_NESTED}
#define COUNT_COLUMNS \
    {"self", "Self", COLUMN_COUNT}, \
    {"total", "Total", COLUMN_COUNT, .summing = SUM_NESTED}
#define BYTE_COLUMNS \
    {"self_bytes", "Self bytes", COLUMN_COUNT}, \
    {"total_bytes", "Total bytes", COLUMN_COUNT, .summing = SUM_NESTED}
/* clang-format on */

const Column tree_all_columns[TREE_ALL_COLUMNS] = {
    METHOD_COLUMNS, CALLS_COLUMN, TIME_COLUMNS, COUNT_COLUMNS, BYTE_COLUMNS, ASSEMBLY_COLUMN,
};

const Column *tree_columns(const TreeMeasure *measure)
{
    static const Column by_unit[][TREE_COLUMNS] = {
        [UNIT_COUNT] = {METHOD_COLUMNS, COUNT_COLUMNS, ASSEMBLY_COLUMN, CALLS_COLUMN},
        [UNIT_NANOSECONDS] = {METHOD_COLUMNS, TIME_COLUMNS, ASSEMBLY_COLUMN, CALLS_COLUMN},
        [UNIT_BYTES] = {METHOD_COLUMNS, BYTE_COLUMNS, ASSEMBLY_COLUMN, CALLS_COLUMN},
    };
    return by_unit[measure->look.unit];
}

void *tree_analysis_start(const ViewContext *context)
{
    TreeAnalysis *analysis = g_new(TreeAnalysis, 1);
    *analysis = (TreeAnalysis){.context = *context, .measures = *context->measures};
    for (guint i = 0; i < analysis->measures.count; i++)
        analysis->trees[i] = call_tree_new();
    return analysis;
}

void tree_analysis_consume(void *state, Batch *batch)
{
    TreeAnalysis *analysis = state;
    for (guint i = 0; i < analysis->measures.count; i++) {
        const TreeMeasure *measure = analysis->measures.at[i]->measure;
        if (measure->batch != batch->kind)
            continue;
        if (analysis->keeps_threads_apart)
            call_tree_choose_thread(analysis->trees[i], batch->thread);
        measure->add(analysis->trees[i], batch);
    }
}

void tree_analysis_choose(TreeAnalysis *analysis, Table *table)
{
    const ViewList *measures = &analysis->measures;
    EventSet recorded = analysis->context.profile->events;
    guint chosen = 0;
    while (chosen + 1 < measures->count && !(measures->at[chosen]->measure->event & recorded))
        chosen++;
    const TreeMeasure *measure = measures->at[chosen]->measure;
    analysis->tree = analysis->trees[chosen];
    table->columns = tree_columns(measure);
    table->column_count = measure->counts_calls ? TREE_COLUMNS : TREE_CALLS;
    table->topic = measure->event;
    for (guint32 id = 1; id < analysis->tree->count; id++) {
        const TreeNode *node = &analysis->tree->nodes[id];
        table->whole += node->parent == 0 ? node->total : 0;
    }
}

void tree_analysis_free(TreeAnalysis *analysis)
{
    for (guint i = 0; i < analysis->measures.count; i++)
        call_tree_free(analysis->trees[i]);
    g_free(analysis);
}

static void finish(void *state, Table *table)
{
    TreeAnalysis *analysis = state;
    tree_analysis_choose(analysis, table);
    call_tree_fill_table(analysis->tree, analysis->context.profile->symbols,
                         analysis->context.depth, table);
    table->title = "Call tree";
    tree_analysis_free(analysis);
}

const View tree_view = {
    .name = "tree",
    .help = "every path of calls, from the outermost method down",
    .is_tree = TRUE,
    .columns = tree_all_columns,
    .column_count = TREE_ALL_COLUMNS,
    .compared_by = {"total_ns", "total", "total_bytes"},
    .start = tree_analysis_start,
    .consume = tree_analysis_consume,
    .finish = finish,
};
