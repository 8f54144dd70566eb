/* A pause, the kind of its collection and the heap's size are three events with one id. Those of a
 * concurrent collection can be chunks apart, so they are put together at the end. */
#include "base/dense.h"
#include "read/jfr/process.h"

typedef struct {
    PauseKind kind;
    gint64 heap_bytes;
    gint64 start_ns;
    gint64 paused_ns;
    gboolean has_pauses;
} Collection;

typedef struct {
    guint32 collection;
    gint64 start_ns;
    gint64 length_ns;
} Pause;

void jfr_collections_start(JfrProcess *process)
{
    process->collections = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    process->pauses = dense_new(Pause);
}

static Collection *collection_with_id(JfrProcess *process, guint32 id)
{
    Collection *collection = g_hash_table_lookup(process->collections, GUINT_TO_POINTER(id));
    if (!collection) {
        collection = g_new(Collection, 1);
        *collection = (Collection){.kind = PAUSE_UNKNOWN, .heap_bytes = CELL_NULL};
        g_hash_table_insert(process->collections, GUINT_TO_POINTER(id), collection);
    }
    return collection;
}

static Collection *collection_of(JfrProcess *process, const JfrValues *event)
{
    return collection_with_id(process, (guint32)jfr_number(event, JFR_ID));
}

static PauseKind kind_of_collector(const char *name)
{
    static const char *const young[] = {"G1New", "ParallelScavenge", "DefNew", "ParNew", NULL};
    static const char *const full[] = {"G1Full", "ParallelOld", "SerialOld", "PSMarkSweep", NULL};
    static const char *const concurrent[] = {"G1Old",     "ConcurrentMarkSweep", "Z", "ZGC Major",
                                             "ZGC Minor", "Shenandoah",          NULL};
    return g_strv_contains(young, name)        ? PAUSE_MINOR
           : g_strv_contains(full, name)       ? PAUSE_MAJOR
           : g_strv_contains(concurrent, name) ? PAUSE_CONCURRENT_STEP
                                               : PAUSE_UNKNOWN;
}

void jfr_learn_collection(JfrProcess *process, const JfrValues *event)
{
    Collection *collection = collection_of(process, event);
    collection->kind = kind_of_collector(jfr_text(process->survey->constants, event, JFR_NAME));
    collection->start_ns = jfr_time_ns(process, event);
    collection->paused_ns = jfr_span_ns(process, jfr_amount(event, JFR_SUM_OF_PAUSES));
}

void jfr_learn_pause(JfrProcess *process, const JfrValues *event)
{
    Pause pause = {.collection = (guint32)jfr_number(event, JFR_ID),
                   .start_ns = jfr_time_ns(process, event),
                   .length_ns = jfr_span_ns(process, jfr_amount(event, JFR_DURATION))};
    g_array_append_val(process->pauses, pause);
    collection_of(process, event)->has_pauses = TRUE;
}

/* The size after the collection comes last, and stays. */
void jfr_learn_heap_size(JfrProcess *process, const JfrValues *event)
{
    ByteCursor in = jfr_field_bytes(event, JFR_HEAP_SPACE, JFR_AS_FIELDS);
    if (in.malformed)
        return;
    JfrValues space;
    jfr_take_values(&in, event->type->by_role[JFR_HEAP_SPACE]->type, &space);
    if (jfr_amount(&space, JFR_SIZE) > 0)
        collection_of(process, event)->heap_bytes = jfr_amount(&space, JFR_SIZE);
}

/* Where single pauses were not recorded, a collection's are known in sum. */
static void add_pause_unless_known(void *id, void *value, void *pauses)
{
    const Collection *collection = value;
    Pause sum = {GPOINTER_TO_UINT(id), collection->start_ns, collection->paused_ns};
    if (!collection->has_pauses && collection->paused_ns > 0)
        g_array_append_val(pauses, sum);
}

static int compare_starts(const void *a, const void *b)
{
    gint64 left = ((const Pause *)a)->start_ns;
    gint64 right = ((const Pause *)b)->start_ns;
    return (left > right) - (left < right);
}

void jfr_collections_send(JfrProcess *process)
{
    g_hash_table_foreach(process->collections, add_pause_unless_known, process->pauses);
    g_array_sort(process->pauses, compare_starts);
    for (guint i = 0; i < process->pauses->len; i++) {
        const Pause *pause = &g_array_index(process->pauses, Pause, i);
        const Collection *collection = collection_with_id(process, pause->collection);
        PauseEvent event = {.collection = pause->collection,
                            .kind = collection->kind,
                            .pause_ns = pause->length_ns,
                            .heap_bytes = collection->heap_bytes};
        sink_send(process->input->sink, (Batch){BATCH_PAUSE, jfr_names_all_threads(process->names),
                                                1, .pause = &event, .time_ns = pause->start_ns});
    }
}
