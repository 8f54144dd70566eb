/* Each compile as a span, for the page's timeline. */
#include "analyze/views/view.h"

enum {
    METHOD,
    ASSEMBLY,
    OUTCOME,
    THREAD,
    START,
    TOTAL,
    SELF,
    COLUMNS
};

static const Column columns[COLUMNS] = {
    [METHOD] = {"method", "Method", COLUMN_NAME}, [ASSEMBLY] = {"assembly", NULL, COLUMN_TEXT},
    [OUTCOME] = {"outcome", NULL, COLUMN_TEXT},   [THREAD] = {"thread", NULL, COLUMN_ID},
    [START] = {"start_ns", NULL, COLUMN_MOMENT},  [TOTAL] = {"total_ns", NULL, COLUMN_TIME},
    [SELF] = {"self_ns", NULL, COLUMN_TIME},
};

static void consume(void *state, Batch *batch)
{
    static const char *const outcomes[COMPILE_OUTCOME_COUNT] = {
        [COMPILE_DONE] = "compiled",
        [COMPILE_FAILED] = "failed",
        [COMPILE_PRECOMPILED] = "precompiled",
    };
    const ViewContext *context = state;
    const Symbols *symbols = context->profile->symbols;
    const CompileEvent *compile = batch->compile;
    if (compile->outcome == COMPILE_MENTIONED)
        return;
    /* As in the jit view, a load is no compile and has no time. */
    gboolean is_load = compile->outcome == COMPILE_PRECOMPILED;
    Cell row[COLUMNS] = {
        [METHOD].text = symbols_method(symbols, compile->method)->name,
        [ASSEMBLY].text = symbols_method(symbols, compile->method)->assembly,
        [OUTCOME].text = outcomes[compile->outcome],
        [THREAD].number = batch->thread,
        [START].number = batch->time_ns,
        [TOTAL].number = is_load ? CELL_NULL : compile->total_ns,
        [SELF].number = is_load ? CELL_NULL : compile->self_ns,
    };
    table_add_row(context->table, ROW_NONE, row);
}

static void finish(void *state, Table *table)
{
    g_free(state);
    table->sort_column = START;
}

const View jit_figure = {
    .name = "timeline",
    .batches = BATCH_COMPILE,
    .columns = columns,
    .column_count = COLUMNS,
    .start = view_keep_context,
    .consume = consume,
    .finish = finish,
};
