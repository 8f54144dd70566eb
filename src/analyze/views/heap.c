/* The heap view: each snapshot by type, with what the type's objects keep alive. */
#include "analyze/heap/dominators.h"
#include "analyze/views/view.h"
#include "base/phrase.h"

enum {
    SNAPSHOT,
    TYPE,
    COUNT,
    BYTES,
    RETAINED,
    COLLECTION,
    GENERATION,
    TIME,
    PID,
    COLUMNS
};

static const Column columns[COLUMNS] = {
    [SNAPSHOT] = {"snapshot", "Snapshot", COLUMN_ID},
    [TYPE] = {"type", "Type", COLUMN_NAME},
    [COUNT] = {"count", "Objects", COLUMN_COUNT},
    [BYTES] = {"bytes", "Bytes", COLUMN_COUNT},
    [RETAINED] = {"retained_bytes", "Retained bytes", COLUMN_COUNT, .summing = SUM_NESTED},
    [COLLECTION] = {"collection", NULL, COLUMN_ID},
    [GENERATION] = {"generation", NULL, COLUMN_ID},
    [TIME] = {"time_ns", NULL, COLUMN_ID},
    [PID] = {"pid", "Process", COLUMN_ID, .hide_if_same = TRUE},
};

typedef struct {
    ViewContext context;
    HeapSnapshot *latest; /* a summary shows no other, and waits to see which that is */
    ThreadId latest_thread;
} HeapSizes;

static void *start(const ViewContext *context)
{
    HeapSizes *sizes = g_new0(HeapSizes, 1);
    sizes->context = *context;
    return sizes;
}

static void add_rows(const ViewContext *context, const HeapSnapshot *snapshot, ThreadId thread)
{
    const Symbols *symbols = context->profile->symbols;
    guint type_count = symbols_type_count(symbols);
    g_autofree gint64 *counts = g_new0(gint64, type_count);
    g_autofree gint64 *bytes = g_new0(gint64, type_count);
    g_autofree gint64 *retained = g_new0(gint64, type_count);
    for (guint32 object = 0; object < snapshot->object_count; object++) {
        counts[snapshot->types[object]]++;
        bytes[snapshot->types[object]] += heap_object_size(snapshot, object);
    }
    dominators_add_retained(snapshot, type_count, retained);
    for (TypeId type = 0; type < type_count; type++) {
        Cell row[COLUMNS] = {
            [SNAPSHOT].number = snapshot->number,
            [TYPE].text = symbols_type(symbols, type)->name,
            [COUNT].number = counts[type],
            [BYTES].number = bytes[type],
            [RETAINED].number = retained[type],
            [COLLECTION].number = snapshot->collection,
            [GENERATION].number = snapshot->is_major,
            [TIME].number = snapshot->time_ns,
            [PID].number = profile_thread(context->profile, thread)->process->pid,
        };
        if (counts[type])
            table_add_row(context->table, ROW_NONE, row);
    }
    if (!snapshot->is_major)
        profile_remark(
            context->profile, REMARK_NOTE, EVENT_HEAP,
            "A snapshot after a minor collection still has the old objects that are dead.");
}

static void consume(void *state, Batch *batch)
{
    HeapSizes *sizes = state;
    if (!sizes->context.is_for_summary || sizes->context.wants_every_row) {
        add_rows(&sizes->context, batch->snapshot, batch->thread);
        return;
    }
    g_clear_pointer(&sizes->latest, heap_snapshot_unref);
    sizes->latest = heap_snapshot_ref(batch->snapshot);
    sizes->latest_thread = batch->thread;
}

static void finish(void *state, Table *table)
{
    HeapSizes *sizes = state;
    if (sizes->latest)
        add_rows(&sizes->context, sizes->latest, sizes->latest_thread);
    g_clear_pointer(&sizes->latest, heap_snapshot_unref);
    g_free(sizes);
    table->title = "The heap by type, latest snapshot first";
    table->group_column = SNAPSHOT;
    table->sort_column = RETAINED;
}

static void summarise(const Table *table, Findings *findings)
{
    const Cell *last = table_row(table, table_row_count(table) - 1);
    const Cell *top = last;
    gint64 bytes = 0;
    gint64 count = 0;
    for (guint32 i = table_row_count(table); i-- > 0;) {
        const Cell *row = table_row(table, i);
        if (row[SNAPSHOT].number != last[SNAPSHOT].number || row[TIME].number != last[TIME].number)
            break;
        bytes += row[BYTES].number;
        count += row[COUNT].number;
        top = row[BYTES].number >= top[BYTES].number ? row : top;
    }
    findings_add(findings, "The last snapshot has %s in %s; %s of that is %s.",
                 phrase_bytes(bytes).text, phrase_counted(count, "object").text,
                 phrase_share(top[BYTES].number, bytes).text, top[TYPE].text);
}

static const MomentsLook moments = {
    .title = "Snapshots",
    .noun = "Snapshot",
    .number_key = "snapshot",
    .time_key = "time_ns",
    .is_preferred = TRUE,
};

const View heap_view = {
    .name = "heap",
    .help = "each heap snapshot by type, with the bytes that each type keeps alive",
    .needs = EVENT_HEAP,
    .batches = BATCH_SNAPSHOT,
    .columns = columns,
    .column_count = COLUMNS,
    .compared_by = {"bytes"},
    .compares_latest = TRUE,
    .start = start,
    .consume = consume,
    .finish = finish,
    .summarise = summarise,
    .takes_snapshot_number = TRUE,
    .noise = noise_of_moment,
    .look = {.title = "Snapshots", .has_no_top = TRUE, .moments = &moments},
};
