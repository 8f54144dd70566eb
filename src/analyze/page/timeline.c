#include "analyze/page/timeline.h"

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

void timeline_start(Timeline *timeline, Profile *profile)
{
    *timeline = (Timeline){profile, table_new(columns, COLUMNS),
                           table_new(gc_view.columns, gc_view.column_count)};
    timeline->compiles->view = "timeline";
    timeline->compiles->sort_column = START;
    timeline->pauses->view = "pauses";
    timeline->gc_state = gc_view.start(&(ViewContext){profile, .table = timeline->pauses});
}

static void add_compile(Table *spans, const Symbols *symbols, const Batch *batch)
{
    static const char *const outcomes[COMPILE_OUTCOME_COUNT] = {
        [COMPILE_DONE] = "compiled",
        [COMPILE_FAILED] = "failed",
        [COMPILE_PRECOMPILED] = "precompiled",
    };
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
    table_add_row(spans, ROW_NONE, row);
}

void timeline_add(Timeline *timeline, const Batch *batch)
{
    /* While a file is being read, the profile's duration is that of the earlier ones. */
    Batch placed = *batch;
    placed.time_ns = cell_sum(timeline->profile->duration_ns, batch->time_ns) - batch->early_ns;
    if (batch->kind == BATCH_COMPILE)
        add_compile(timeline->compiles, timeline->profile->symbols, &placed);
    else
        gc_view.consume(timeline->gc_state, &placed);
}

void timeline_finish(Timeline *timeline)
{
    if (timeline->gc_state)
        gc_view.finish(g_steal_pointer(&timeline->gc_state), timeline->pauses);
}

void timeline_clear(Timeline *timeline)
{
    timeline_finish(timeline);
    g_clear_pointer(&timeline->compiles, table_free);
    g_clear_pointer(&timeline->pauses, table_free);
}
