/* The gc view: each pause of the collector. */
#include "analyze/views/view.h"
#include "base/phrase.h"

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

static gint64 generation_of(const PauseEvent *pause)
{
    if (pause->generation)
        return pause->generation;
    if (pause->kind == PAUSE_UNKNOWN || pause->kind == PAUSE_CONCURRENT_STEP)
        return CELL_NULL;
    return pause->kind != PAUSE_MINOR && pause->kind != PAUSE_CONCURRENT_START;
}

static void consume(void *state, Batch *batch)
{
    const ViewContext *context = state;
    const PauseEvent *pause = batch->pause;
    Cell row[COLUMNS] = {
        [COLLECTION].number = pause->collection,
        [GENERATION].number = generation_of(pause),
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

/* A pause with no generation need not be a collection of its own. */
static char *describe_pauses(const Table *table)
{
    guint count = table_row_count(table);
    gint64 collections = 0;
    gint64 majors = 0;
    for (guint32 row = 0; row < count; row++) {
        const char *kind = table_row(table, row)[KIND].text;
        collections += kind != kinds[PAUSE_CONCURRENT_STEP];
        majors += kind == kinds[PAUSE_MAJOR] || kind == kinds[PAUSE_CONCURRENT_END];
        if (table_row(table, row)[GENERATION].number == CELL_NULL)
            return g_strdup_printf("%s of the collector", phrase_counted(count, "step").text);
    }
    return g_strdup_printf("%s (%s major)", phrase_counted(collections, "collection").text,
                           phrase_count(majors).text);
}

static void summarise(const Table *table, Findings *findings)
{
    gint64 pause_ns = table_sum(table, PAUSE);
    gint64 heap_bytes = view_top_row(table, HEAP_BYTES)[HEAP_BYTES].number;
    g_autofree char *pauses = describe_pauses(table);
    findings_add(findings, "%s paused the program for %s, %s of the run%s%s.", pauses,
                 phrase_duration(pause_ns).text, phrase_share(pause_ns, findings->span_ns).text,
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
