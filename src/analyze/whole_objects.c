#include "analyze/whole_objects.h"

#include "analyze/views/by_type.h"

typedef struct {
    gint64 key;
    double count;
    double bytes;
} RowSum;

enum {
    ALLOCATIONS,
    ALLOCATION_STACKS,
    THROWS,
    SAMPLES,
    KINDS
};

struct WholeObjects {
    Profile *profile;
    EventSink next;
    GHashTable *sums[KINDS]; /* sets of RowSum */
};

WholeObjects *whole_objects_new(Profile *profile, EventSink next)
{
    WholeObjects *stage = g_new(WholeObjects, 1);
    *stage = (WholeObjects){profile, next};
    for (size_t i = 0; i < KINDS; i++)
        stage->sums[i] = g_hash_table_new_full(by_type_hash_key, g_int64_equal, g_free, NULL);
    return stage;
}

void whole_objects_free(WholeObjects *stage)
{
    for (size_t i = 0; i < KINDS; i++)
        g_hash_table_unref(stage->sums[i]);
    g_free(stage);
}

/* The runtime's native code allocates for its caller, and these helpers throw for theirs. */
static gboolean acts_for_caller(const Method *method, BatchKind kind)
{
    static const char *const helpers[] = {
        "System.ThrowHelper:", "System.Runtime.ExceptionServices.",
        "System.Runtime.CompilerServices.TaskAwaiter",
        "System.Runtime.CompilerServices.ConfiguredTaskAwaitable"};
    for (size_t i = 0; kind == BATCH_THROW && i < G_N_ELEMENTS(helpers); i++) {
        if (g_str_has_prefix(method->name, helpers[i]))
            return TRUE;
    }
    return kind == BATCH_ALLOCATION_STACK && method->origin == METHOD_NATIVE;
}

/* An event gets what it adds to its row's rounded sum, so no rounding error builds up. */
static void round_amounts(GHashTable *sums, StackEvent *event)
{
    RowSum before = {by_type_row_key(event)};
    RowSum *row = g_hash_table_lookup(sums, &before);
    if (!row)
        g_hash_table_add(sums, row = g_memdup2(&before, sizeof before));
    before = *row;
    row->count += event->count;
    row->bytes += event->bytes;
    event->count = (double)(whole_amount(row->count) - whole_amount(before.count));
    event->bytes = (double)(whole_amount(row->bytes) - whole_amount(before.bytes));
}

/* Else a recording at 250 Hz would outweigh one at 50 Hz five times. False if nothing is left of
 * the sample. */
static gboolean scale_to_reported_rate(WholeObjects *stage, StackEvent *sample)
{
    Profile *profile = stage->profile;
    guint rate = profile->sample_rate;
    if (!profile->reported_rate)
        profile->reported_rate = rate;
    if (!rate || rate == profile->reported_rate)
        return TRUE;
    double weight = (double)profile->reported_rate / rate;
    profile->heaviest_sample = MAX(profile->heaviest_sample, weight);
    profile_remark(profile, REMARK_NOTE, EVENT_SAMPLES,
                   "samples taken at %u Hz are scaled to the %u Hz of the first recording", rate,
                   profile->reported_rate);
    sample->count *= weight;
    sample->bytes = sample->missed * weight; /* to be rounded likewise */
    round_amounts(stage->sums[SAMPLES], sample);
    sample->missed = (guint32)MIN(sample->bytes, G_MAXINT32);
    sample->bytes = 0;
    return sample->count > 0 || sample->missed > 0;
}

static void consume(void *state, Batch *batch)
{
    WholeObjects *stage = state;
    Batch settled = *batch;
    StackEvent event;
    if (batch->kind & (BATCH_ALLOCATIONS | BATCH_ALLOCATION_STACK | BATCH_THROW)) {
        event = *batch->stack;
        const Symbols *symbols = stage->profile->symbols;
        while (event.depth > 1 &&
               acts_for_caller(symbols_method(symbols, event.frames[0]), batch->kind))
            stack_event_drop_innermost(&event);
        round_amounts(stage->sums[batch->kind == BATCH_THROW         ? THROWS
                                  : batch->kind == BATCH_ALLOCATIONS ? ALLOCATIONS
                                                                     : ALLOCATION_STACKS],
                      &event);
        settled.stack = &event;
    } else if (batch->kind == BATCH_SAMPLE) {
        event = *batch->stack;
        settled.stack = &event;
        if (!scale_to_reported_rate(stage, &event))
            return;
    }
    sink_send(&stage->next, settled);
}

EventSink whole_objects_sink(WholeObjects *stage)
{
    return (EventSink){stage->next.wanted, consume, stage};
}
