#include "analyze/compile_spans.h"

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

Table *compile_spans_new(void)
{
    Table *spans = table_new(columns, COLUMNS);
    spans->view = "timeline";
    spans->sort_column = START;
    return spans;
}

void compile_spans_add(Table *spans, const Symbols *symbols, const Batch *batch)
{
    static const char *const outcomes[COMPILE_OUTCOME_COUNT] = {
        [COMPILE_DONE] = "compiled",
        [COMPILE_FAILED] = "failed",
        [COMPILE_PRECOMPILED] = "precompiled",
    };
    const CompileEvent *compile = batch->compile;
    if (compile->outcome == COMPILE_MENTIONED)
        return;
    Cell row[COLUMNS] = {
        [METHOD].text = symbols_method(symbols, compile->method)->name,
        [ASSEMBLY].text = symbols_method(symbols, compile->method)->assembly,
        [OUTCOME].text = outcomes[compile->outcome],
        [THREAD].number = batch->thread,
        [START].number = batch->time_ns,
        [TOTAL].number = compile->total_ns,
        [SELF].number = compile->self_ns,
    };
    table_add_row(spans, ROW_NONE, row);
}
