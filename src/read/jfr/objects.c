/* Allocations and exceptions. JFR can record either by two kinds of event at once. */
#include "read/jfr/process.h"

enum {
    /* Less than this may come of the moments at which the JVM's counters were read. */
    LEAST_CORRECTION = 1 << 20,
    /* The JVM reports on its threads as soon as a chunk starts. */
    LATEST_OPENING_REPORT_NS = 1000000000,
};

/* A thread that ran before the recording. The weight of a sample is all that the thread allocated
 * since its last one, and on many JDKs the first goes back to the thread's start. */
typedef struct {
    double at_start;
    double latest; /* 0 until there is a second report */
    gboolean is_sampled;
} OlderThread;

void jfr_learn_thread_allocations(JfrProcess *process, const JfrValues *event)
{
    void *key = GSIZE_TO_POINTER(jfr_number(event, JFR_ITS_THREAD));
    OlderThread *thread = g_hash_table_lookup(process->allocations.threads, key);
    double bytes = (double)jfr_amount(event, JFR_AMOUNT);
    if (thread)
        thread->latest = bytes;
    else if (jfr_time_ns(process, event) <
             MIN(LATEST_OPENING_REPORT_NS, process->chunk->duration_ns / 2))
        g_hash_table_insert(process->allocations.threads, key,
                            g_memdup2(&(OlderThread){.at_start = bytes}, sizeof *thread));
}

static double bytes_from_before_the_start(JfrProcess *process, const JfrValues *sample,
                                          double weight)
{
    void *key = GSIZE_TO_POINTER(jfr_number(sample, JFR_ITS_THREAD));
    OlderThread *thread = g_hash_table_lookup(process->allocations.threads, key);
    const JfrWeights *weights =
        thread && !thread->is_sampled ? g_hash_table_lookup(process->survey->weights, key) : NULL;
    if (!weights || weights->first_ticks != jfr_number(sample, JFR_TIME))
        return 0;
    thread->is_sampled = TRUE;
    /* A thread that has ended has no second report. The first may come just after its sample. */
    gboolean weighs_its_past = weight > thread->at_start - LEAST_CORRECTION;
    double excess = thread->latest > 0 ? weights->sum - (thread->latest - thread->at_start)
                    : weighs_its_past  ? thread->at_start
                                       : 0;
    excess = MIN(excess, MIN(weight, thread->at_start));
    return excess >= LEAST_CORRECTION ? excess : 0;
}

void jfr_objects_start_chunk(JfrProcess *process)
{
    /* Weighted samples are picked from among the events of TLABs, which also have sizes. */
    const gint64 *counts = process->survey->counts;
    process->allocations.uses_tlabs =
        counts[JFR_IN_NEW_TLAB] > 0 || counts[JFR_ALLOCATION_SAMPLE] == 0;
    /* On Java 8, async-profiler keeps one TLAB in so many bytes, and writes only its own size. */
    process->allocations.interval =
        (double)jfr_setting_number(process->settings, JFR_IN_NEW_TLAB, JFR_ALLOC_INTERVAL);

    GHashTableIter all;
    g_hash_table_iter_init(&all, process->survey->error_classes);
    for (void *key; g_hash_table_iter_next(&all, &key, NULL);)
        g_hash_table_add(process->error_types,
                         GUINT_TO_POINTER(jfr_names_type(process->names, GPOINTER_TO_SIZE(key))));
}

static JfrStackEvent object_event(JfrProcess *process, BatchKind kind, const JfrValues *event)
{
    return (JfrStackEvent){.kind = kind,
                           .thread = jfr_thread_of(process, event),
                           .stack = jfr_number(event, JFR_ITS_STACK),
                           .type = jfr_names_type(process->names, jfr_number(event, JFR_ITS_CLASS)),
                           .count = 1,
                           .time_ns = jfr_time_ns(process, event)};
}

void jfr_take_allocation(JfrProcess *process, const JfrValues *event)
{
    JfrAllocations *allocations = &process->allocations;
    gboolean is_weighted = event->type->kind == JFR_ALLOCATION_SAMPLE;
    if (is_weighted == allocations->uses_tlabs)
        return;
    JfrStackEvent allocation = object_event(process, BATCH_ALLOCATION_STACK, event);
    /* The object that needed a new TLAB stands for all that will be in it. */
    gint64 size = jfr_amount(event, JFR_SIZE);
    allocation.bytes = (double)MAX(jfr_amount(event, JFR_AMOUNT), size);
    allocation.bytes = MAX(allocation.bytes, allocations->interval);
    if (is_weighted) {
        double earlier = bytes_from_before_the_start(process, event, allocation.bytes);
        allocations->earlier_bytes += earlier;
        allocation.bytes -= earlier;
    }
    if (size > 0)
        allocation.count = allocation.bytes / (double)size;
    allocations->has_unsized |= size == 0;
    allocations->samples++;
    allocations->bytes += allocation.bytes;
    jfr_stack_events_add(process, &allocation);
}

static gboolean is_from_errors_constructor(JfrProcess *process, guint64 stack)
{
    StackEvent event;
    const Symbols *symbols = process->input->profile->symbols;
    return jfr_names_stack(process->names, stack, &event) && event.depth > 0 &&
           g_str_has_prefix(symbols_method(symbols, event.frames[0])->name,
                            "java.lang.Error.<init>(");
}

/* An Error gives up to three events: JFR_EXCEPTION from the constructor of Throwable, and both that
 * and JFR_ERROR from its own. Only JFR_ERROR is never throttled. */
void jfr_take_throwable(JfrProcess *process, const JfrValues *event)
{
    JfrStackEvent thrown = object_event(process, BATCH_THROW, event);
    gboolean is_repeat =
        event->type->kind == JFR_EXCEPTION &&
        (g_hash_table_contains(process->error_types, GUINT_TO_POINTER(thrown.type)) ||
         is_from_errors_constructor(process, thrown.stack));
    if (!is_repeat)
        jfr_stack_events_add(process, &thrown);
}
