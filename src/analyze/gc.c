/* The gc view: each pause of the collector. */
#include "analyze/view.h"
#include "model/phrase.h"

enum {
    COLLECTION,
    GENERATION,
    START,
    PAUSE,
    HEAP_BYTES,
    PROFILER_PAUSE,
    KIND,
    PID,
    COLUMNS
};

static const Column columns[COLUMNS] = {
    [COLLECTION] = {"collection", "Collection", COLUMN_ID},
    [GENERATION] = {"generation", "Generation", COLUMN_ID},
    [START] = {"start_ns", "Start ms", COLUMN_MOMENT},
    [PAUSE] = {"pause_ns", "Pause ms", COLUMN_TIME},
    [HEAP_BYTES] = {"heap_bytes", "Heap bytes", COLUMN_COUNT, .summing = SUM_HIGHEST},
    [PROFILER_PAUSE] = {"profiler_pause_ns", "Profiler ms", COLUMN_TIME, TRUE},
    [KIND] = {"kind", "Kind", COLUMN_NAME},
    [PID] = {"pid", "Process", COLUMN_ID, .hide_if_same = TRUE},
};

static const char *const kinds[PAUSE_KIND_COUNT] = {
    [PAUSE_MINOR] = "minor",
    [PAUSE_MAJOR] = "major",
    [PAUSE_CONCURRENT_START] = "minor, starts a concurrent major",
    [PAUSE_CONCURRENT_END] = "major, ends a concurrent one",
    [PAUSE_CONCURRENT_STEP] = "in a concurrent collection",
    [PAUSE_UNKNOWN] = "of an unknown kind",
};

static gboolean is_major(PauseKind kind)
{
    return kind != PAUSE_MINOR && kind != PAUSE_CONCURRENT_START && kind != PAUSE_UNKNOWN;
}

static gint64 count_majors(const Table *table)
{
    gint64 count = 0;
    for (guint32 row = 0; row < table_row_count(table); row++) {
        for (PauseKind kind = 0; kind < PAUSE_KIND_COUNT; kind++)
            count += is_major(kind) && table_row(table, row)[KIND].text == kinds[kind];
    }
    return count;
}

static void consume(void *state, Batch *batch)
{
    const ViewContext *context = state;
    const PauseEvent *pause = batch->pause;
    Cell row[COLUMNS] = {
        [COLLECTION].number = pause->collection,
        [GENERATION].number = pause->kind == PAUSE_UNKNOWN ? CELL_NULL
                              : pause->generation          ? (gint64)pause->generation
                                                           : is_major(pause->kind),
        [START].number = batch->time_ns,
        [PAUSE].number = pause->pause_ns,
        [HEAP_BYTES].number = pause->heap_bytes,
        [PROFILER_PAUSE].number = pause->profiler_ns,
        [KIND].text = kinds[pause->kind],
        [PID].number = profile_thread(context->profile, batch->thread)->process->pid,
    };
    table_add_row(context->table, ROW_NONE, row);
}

static void finish(void *state, Table *table)
{
    g_autofree ViewContext *context = state;
    table->title = context->is_for_summary ? "Longest pauses" : "Collections";
    table->sort_column = context->is_for_summary ? PAUSE : START;
}

static void summarise(const Table *table, Findings *findings)
{
    gint64 pause_ns = table_sum(table, PAUSE);
    gint64 heap_bytes = view_top_row(table, HEAP_BYTES)[HEAP_BYTES].number;
    findings_add(findings, "%s (%s major) paused the program for %s, %s of the run%s%s.",
                 phrase_counted(table_row_count(table), "collection").text,
                 phrase_count(count_majors(table)).text, phrase_duration(pause_ns).text,
                 phrase_share(pause_ns, findings->span_ns).text,
                 heap_bytes == CELL_NULL ? "" : "; the heap reached ",
                 heap_bytes == CELL_NULL ? "" : phrase_bytes(heap_bytes).text);
}

const View gc_view = {
    .name = "gc",
    .help = "each collection's pause, generation and heap size",
    .needs = EVENT_GC,
    .batches = BATCH_PAUSE,
    .columns = columns,
    .column_count = COLUMNS,
    .compared_by = {"pause_ns"},
    .start = view_keep_context,
    .consume = consume,
    .finish = finish,
    .summarise = summarise,
};
