/* The tree view: every path of calls, from the outermost method down. */
#include "analyze/views/tree.h"

#define METHOD_COLUMNS                 \
    {"method", "Method", COLUMN_NAME}, \
    {                                  \
        "depth", NULL, COLUMN_DEPTH    \
    }
#define ASSEMBLY_COLUMN               \
    {                                 \
        "assembly", NULL, COLUMN_TEXT \
    }
#define CALLS_COLUMN                   \
    {                                  \
        "calls", "Calls", COLUMN_COUNT \
    }
#define TIME_COLUMNS                                               \
    {"self_ns", "Self ms", COLUMN_TIME},                           \
    {                                                              \
        "total_ns", "Total ms", COLUMN_TIME, .summing = SUM_NESTED \
    }
#define COUNT_COLUMNS                                         \
    {"self", "Self", COLUMN_COUNT},                           \
    {                                                         \
        "total", "Total", COLUMN_COUNT, .summing = SUM_NESTED \
    }
#define BYTE_COLUMNS                                                      \
    {"self_bytes", "Self bytes", COLUMN_COUNT},                           \
    {                                                                     \
        "total_bytes", "Total bytes", COLUMN_COUNT, .summing = SUM_NESTED \
    }

const TreeMeasure tree_measures[TREE_MEASURE_COUNT] = {
    {"calls",
     EVENT_CALLS,
     BATCH_CALLS,
     {{METHOD_COLUMNS, TIME_COLUMNS, ASSEMBLY_COLUMN, CALLS_COLUMN}, TREE_COLUMNS}},
    {"samples",
     EVENT_SAMPLES,
     BATCH_SAMPLE,
     {{METHOD_COLUMNS, COUNT_COLUMNS, ASSEMBLY_COLUMN}, TREE_CALLS}},
    {"alloc",
     EVENT_ALLOC_STACKS,
     BATCH_ALLOCATION_STACK,
     {{METHOD_COLUMNS, BYTE_COLUMNS, ASSEMBLY_COLUMN}, TREE_CALLS}},
    {"exceptions",
     EVENT_EXCEPTIONS,
     BATCH_THROW,
     {{METHOD_COLUMNS, COUNT_COLUMNS, ASSEMBLY_COLUMN}, TREE_CALLS}},
};

const Column tree_all_columns[TREE_ALL_COLUMNS] = {
    METHOD_COLUMNS, CALLS_COLUMN, TIME_COLUMNS, COUNT_COLUMNS, BYTE_COLUMNS, ASSEMBLY_COLUMN,
};

void *tree_analysis_start(const ViewContext *context)
{
    TreeAnalysis *analysis = g_new(TreeAnalysis, 1);
    *analysis = (TreeAnalysis){*context};
    for (size_t i = 0; i < TREE_MEASURE_COUNT; i++)
        analysis->trees[i] = call_tree_new();
    return analysis;
}

void tree_analysis_consume(void *state, Batch *batch)
{
    TreeAnalysis *analysis = state;
    CallTree **tree = analysis->trees;
    for (const TreeMeasure *measure = tree_measures; measure->batch != batch->kind; measure++)
        tree++;
    if (analysis->keeps_threads_apart)
        call_tree_choose_thread(*tree, batch->thread);
    if (batch->kind == BATCH_CALLS)
        call_tree_add_calls(*tree, batch);
    else
        call_tree_add_stack(*tree, batch->stack,
                            whole_amount(batch->kind == BATCH_ALLOCATION_STACK
                                             ? batch->stack->bytes
                                             : batch->stack->count));
}

void tree_analysis_choose(TreeAnalysis *analysis, Table *table)
{
    const ViewContext *context = &analysis->context;
    EventSet wanted = context->measure ? context->measure : context->profile->events;
    size_t chosen = 0;
    while (chosen + 1 < TREE_MEASURE_COUNT && !(tree_measures[chosen].event & wanted))
        chosen++;
    analysis->tree = analysis->trees[chosen];
    table->columns = tree_measures[chosen].layout.columns;
    table->column_count = tree_measures[chosen].layout.column_count;
    table->topic = tree_measures[chosen].event;
    for (guint32 id = 1; id < analysis->tree->count; id++) {
        const TreeNode *node = &analysis->tree->nodes[id];
        table->whole += node->parent == 0 ? node->total : 0;
    }
}

void tree_analysis_free(TreeAnalysis *analysis)
{
    for (size_t i = 0; i < TREE_MEASURE_COUNT; i++)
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
    .needs = TREE_EVENTS,
    .batches = TREE_BATCHES,
    .columns = tree_all_columns,
    .column_count = TREE_ALL_COLUMNS,
    .compared_by = {"total_ns", "total", "total_bytes"},
    .start = tree_analysis_start,
    .consume = tree_analysis_consume,
    .finish = finish,
};
