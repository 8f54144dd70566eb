#include "read/trace_process.h"

#include "format/call_steps.h"

/* Numbers in a trace fit 32 bits; a larger one could only name nothing. */
static void *as_key(guint64 number)
{
    return GUINT_TO_POINTER((guint)MIN(number, G_MAXUINT32));
}

static void clear_filter(void *filter)
{
    g_free(((TraceFilter *)filter)->pattern);
}

TraceProcess *trace_process_new(const Input *input, guint64 origin_ns)
{
    TraceProcess *process = g_new(TraceProcess, 1);
    *process = (TraceProcess){.input = input,
                              .origin_ns = origin_ns,
                              .process = profile_add_process(input->profile),
                              .images = g_hash_table_new(NULL, NULL),
                              .methods = g_hash_table_new(NULL, NULL),
                              .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .filters = g_array_new(FALSE, FALSE, sizeof(TraceFilter)),
                              .uncounted = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(process->filters, clear_filter);
    g_hash_table_insert(process->methods, as_key(TRACE_FRAME_COMPILER), as_key(METHOD_COMPILER));
    g_hash_table_insert(process->methods, as_key(TRACE_FRAME_PROFILER), as_key(METHOD_PROFILER));
    return process;
}

void trace_process_free(TraceProcess *process)
{
    g_hash_table_unref(process->images);
    g_hash_table_unref(process->methods);
    g_hash_table_unref(process->threads);
    g_hash_table_unref(process->uncounted);
    g_array_unref(process->filters);
    g_free(process->word_methods);
    g_free(process);
}

gint64 trace_process_time(TraceProcess *process, guint64 monotonic_ns)
{
    /* Thirty years: far beyond any run, and far from overflowing. */
    const guint64 longest = G_GUINT64_CONSTANT(1) << 60;
    guint64 elapsed = monotonic_ns > process->origin_ns ? monotonic_ns - process->origin_ns : 0;
    gint64 time_ns = (gint64)MIN(elapsed, longest);
    process->process->end_ns = MAX(process->process->end_ns, time_ns);
    return time_ns;
}

TraceThread *trace_process_thread(TraceProcess *process, guint64 number)
{
    TraceThread *thread = g_hash_table_lookup(process->threads, as_key(number));
    if (!thread) {
        thread = g_new0(TraceThread, 1);
        thread->id = profile_add_thread(process->input->profile, process->process);
        g_hash_table_insert(process->threads, as_key(number), thread);
    }
    return thread;
}

static Symbols *symbols_of(const TraceProcess *process)
{
    return process->input->profile->symbols;
}

static MethodId add_method(TraceProcess *process, guint64 number, Method method)
{
    if (!method.assembly)
        method.assembly = symbols_text(symbols_of(process), "", 0);
    MethodId id = symbols_add_method(symbols_of(process), method);
    g_hash_table_insert(process->methods, as_key(number), as_key(id));
    return id;
}

MethodId trace_process_method(TraceProcess *process, guint64 number)
{
    MethodId id = GPOINTER_TO_UINT(g_hash_table_lookup(process->methods, as_key(number)));
    if (id)
        return id;
    process->unnamed_count++;
    g_autofree char *name =
        g_strdup_printf("(unnamed method %" G_GUINT64_FORMAT " of process %" G_GINT64_FORMAT ")",
                        number, process->process->pid);
    return add_method(process, number,
                      (Method){.name = symbols_text(symbols_of(process), name, -1)});
}

static const char *take_text(TraceProcess *process, RecordCursor *fields)
{
    RecordText text = record_text(fields);
    return symbols_text(symbols_of(process), text.bytes, (gssize)text.length);
}

static void learn_process(TraceProcess *process, RecordCursor *fields)
{
    process->process->pid = (gint32)record_number(fields);
    record_number(fields); /* the date */
    process->events |= (EventSet)record_number(fields);
    process->flags = (ProcessFlags)record_number(fields);
    const char *runtime = take_text(process, fields);
    g_autofree char *described = g_strjoin(" ", runtime, take_text(process, fields), NULL);
    process->process->runtime = symbols_text(symbols_of(process), described, -1);
    process->process->command = take_text(process, fields);
}

static Thread *take_thread(TraceProcess *process, RecordCursor *fields)
{
    return profile_thread(process->input->profile,
                          trace_process_thread(process, record_number(fields))->id);
}

static void learn_thread(TraceProcess *process, RecordCursor *fields)
{
    Thread *thread = take_thread(process, fields);
    thread->tid = (gint32)record_number(fields);
}

static void learn_thread_name(TraceProcess *process, RecordCursor *fields)
{
    Thread *thread = take_thread(process, fields);
    thread->name = take_text(process, fields);
}

static void learn_image(TraceProcess *process, RecordCursor *fields)
{
    guint64 number = record_number(fields);
    g_hash_table_insert(process->images, as_key(number), (void *)take_text(process, fields));
}

static void learn_method(TraceProcess *process, RecordCursor *fields)
{
    guint64 number = record_number(fields);
    Method method = {.name = take_text(process, fields)};
    method.assembly = g_hash_table_lookup(process->images, as_key(record_number(fields)));
    method.origin = (MethodOrigin)record_number(fields);
    add_method(process, number, method);
}

static void learn_filter(TraceProcess *process, RecordCursor *fields)
{
    TraceFilter filter = {.includes = record_number(fields) != 0};
    filter.pattern = g_strdup(take_text(process, fields));
    g_array_append_val(process->filters, filter);
}

static void learn_filter_matched(TraceProcess *process, RecordCursor *fields)
{
    guint64 index = record_number(fields);
    if (index < process->filters->len)
        g_array_index(process->filters, TraceFilter, index).has_matched = TRUE;
}

static void learn_call_settings(TraceProcess *process, RecordCursor *fields)
{
    process->exact_cost_ps = (guint32)record_number(fields);
    process->ticked_cost_ps = (guint32)record_number(fields);
    process->tick_ns = (guint32)record_number(fields);
    process->depth_limit = (guint32)record_number(fields);
}

static void learn_uncounted(TraceProcess *process, RecordCursor *fields)
{
    g_hash_table_add(process->uncounted,
                     as_key(trace_process_method(process, record_number(fields))));
}

static void learn_trouble(TraceProcess *process, RecordCursor *fields)
{
    trace_process_time(process, record_number(fields));
    process->trouble = take_text(process, fields);
}

static void learn_end(TraceProcess *process, RecordCursor *fields)
{
    trace_process_time(process, record_number(fields));
    process->ending = (Ending)record_number(fields);
    process->has_ended = TRUE;
}

gboolean trace_process_learn(TraceProcess *process, guint64 tag, RecordCursor *fields)
{
    static void (*const learners[RECORD_TAG_COUNT])(TraceProcess *, RecordCursor *) = {
        [RECORD_PROCESS] = learn_process,
        [RECORD_THREAD] = learn_thread,
        [RECORD_THREAD_NAME] = learn_thread_name,
        [RECORD_IMAGE] = learn_image,
        [RECORD_METHOD] = learn_method,
        [RECORD_FILTER] = learn_filter,
        [RECORD_FILTER_MATCHED] = learn_filter_matched,
        [RECORD_CALL_SETTINGS] = learn_call_settings,
        [RECORD_UNCOUNTED] = learn_uncounted,
        [RECORD_TROUBLE] = learn_trouble,
        [RECORD_END] = learn_end,
    };
    if (tag >= RECORD_TAG_COUNT || !learners[tag])
        return tag == RECORD_TYPE;
    learners[tag](process, fields);
    return TRUE;
}
