/* The freed and live views: by type, what each collection freed and what it left. */
#include "analyze/views/view.h"
#include "base/phrase.h"

enum {
    COLLECTION,
    TYPE,
    COUNT,
    BYTES,
    START,
    PID,
    COLUMNS
};

static const Column columns[COLUMNS] = {
    [COLLECTION] = {"collection", "Collection", COLUMN_ID},
    [TYPE] = {"type", "Type", COLUMN_NAME},
    [COUNT] = {"count", "Objects", COLUMN_COUNT},
    [BYTES] = {"bytes", "Bytes", COLUMN_COUNT},
    [START] = {"start_ns", "Start ms", COLUMN_MOMENT},
    [PID] = {"pid", "Process", COLUMN_ID, .hide_if_same = TRUE},
};

static void add_row(const ViewContext *context, const Batch *batch, gint64 count, gint64 bytes)
{
    Cell row[COLUMNS] = {
        [COLLECTION].number = batch->census->collection,
        [TYPE].text = symbols_type(context->profile->symbols, batch->census->type)->name,
        [COUNT].number = count,
        [BYTES].number = bytes,
        [START].number = batch->time_ns,
        [PID].number = profile_thread(context->profile, batch->thread)->process->pid,
    };
    if (count > 0)
        table_add_row(context->table, ROW_NONE, row);
}

static void consume_freed(void *state, Batch *batch)
{
    add_row(state, batch, batch->census->freed_count, batch->census->freed_bytes);
}

static void consume_live(void *state, Batch *batch)
{
    add_row(state, batch, batch->census->live_count, batch->census->live_bytes);
}

static void finish_freed(void *state, Table *table)
{
    g_free(state);
    table->title = "Freed by each collection";
    table->sort_column = BYTES;
}

static void finish_live(void *state, Table *table)
{
    g_free(state);
    table->title = "Left by each collection, latest first";
    table->group_column = COLLECTION;
    table->sort_column = BYTES;
}

static void summarise(const Table *table, Findings *findings)
{
    findings_add(findings, "Collections freed %s in %s.",
                 phrase_bytes(table_sum(table, BYTES)).text,
                 phrase_counted(table_sum(table, COUNT), "object").text);
}

/* What a collection finds depends on how much the threads had allocated by then. */
static Noise noise_of_census(const Column *measure, const Profile *const profiles[2])
{
    Noise noise = noise_of_moment(measure, profiles);
    noise.can_race = TRUE;
    return noise;
}

const View freed_view = {
    .name = "freed",
    .help = "what each collection freed, by type",
    .needs = EVENT_FREED,
    .batches = BATCH_CENSUS,
    .columns = columns,
    .column_count = COLUMNS,
    .compared_by = {"bytes"},
    .start = view_keep_context,
    .consume = consume_freed,
    .finish = finish_freed,
    .summarise = summarise,
    .noise = noise_of_census,
    .look = {.title = "Freed", .has_no_top = TRUE},
};

static const MomentsLook moments = {
    .title = "After collections",
    .noun = "Collection",
    .number_key = "collection",
    .time_key = "start_ns",
};

const View live_view = {
    .name = "live",
    .help = "what each collection left, by type: the heap over time",
    .needs = EVENT_FREED,
    .batches = BATCH_CENSUS,
    .columns = columns,
    .column_count = COLUMNS,
    .compared_by = {"bytes"},
    .compares_latest = TRUE,
    .start = view_keep_context,
    .consume = consume_live,
    .finish = finish_live,
    .noise = noise_of_census,
    .look = {.title = "Live", .has_no_top = TRUE, .moments = &moments},
};
