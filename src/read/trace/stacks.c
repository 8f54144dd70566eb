#include "read/trace/stacks.h"

#include "read/byte_sampling.h"

static MethodId name_address(TraceProcess *process, guint64 address)
{
    /* Of two libraries that had the same place, the later. */
    for (guint i = process->modules->len; i-- > 0;) {
        const NativeModule *module = &g_array_index(process->modules, NativeModule, i);
        if (address >= module->start && address < module->end)
            return native_names_find(process->native_names, module, address);
    }
    return METHOD_UNRESOLVED;
}

static gboolean is_stub(const TraceProcess *process, MethodId method)
{
    return symbols_method(process->input->profile->symbols, method)->origin == METHOD_STUB;
}

static void add_frame(TraceProcess *process, MethodId method)
{
    g_array_append_val(process->frames, method);
}

/* Mono enters native code only through a wrapper. So code outside any library that a managed method
 * is in is one of Mono's trampolines, as for a call to an interface: a cost of making the call. */
static gboolean is_called_by_managed_code(TraceProcess *process, RecordCursor callers)
{
    if (callers.next >= callers.end)
        return FALSE;
    guint64 frame = record_number(&callers);
    if (frame & FRAME_IS_ADDRESS)
        return !is_stub(process, name_address(process, frame >> 1));
    MethodId caller = trace_process_method(process, frame >> 1);
    return symbols_method(process->input->profile->symbols, caller)->origin != METHOD_NATIVE &&
           !is_stub(process, caller);
}

/* Native code that the compiler or collector runs is put under their name. If it has no name of its
 * own, theirs says more. */
static void add_sampled_leaf(TraceProcess *process, RecordCursor *fields, ThreadActivity activity)
{
    guint64 frame = record_number(fields);
    gboolean is_address = frame & FRAME_IS_ADDRESS;
    MethodId leaf =
        is_address ? name_address(process, frame >> 1) : trace_process_method(process, frame >> 1);
    /* The agent for the JVM cannot tell native code from compiled Java. */
    if (trace_process_is_jvm(process) && leaf == METHOD_UNRESOLVED && fields->next < fields->end)
        return;
    if (is_address && leaf == METHOD_UNRESOLVED && activity == ACTIVITY_PROGRAM &&
        is_called_by_managed_code(process, *fields))
        return;
    gboolean is_nameless = is_address && is_stub(process, leaf);
    /* The JVM's workers take half of a short run, and their functions would bury the program's. */
    gboolean is_worker = trace_process_is_jvm(process) &&
                         (activity == ACTIVITY_COMPILING || activity == ACTIVITY_COLLECTING);
    if (!is_worker && (!is_nameless || activity == ACTIVITY_PROGRAM))
        add_frame(process, leaf);
    if (activity != ACTIVITY_PROGRAM)
        add_frame(process, activity == ACTIVITY_COMPILING  ? METHOD_COMPILER
                           : activity == ACTIVITY_UNWALKED ? METHOD_UNWALKED
                                                           : METHOD_COLLECTOR);
    process->samples.unresolved += is_nameless && activity == ACTIVITY_PROGRAM;
    process->samples.unwalked += activity == ACTIVITY_UNWALKED;
}

/* The runtime's stubs between methods only clutter a stack. */
static void add_other_frames(TraceProcess *process, RecordCursor *fields)
{
    while (fields->next < fields->end) {
        guint64 frame = record_number(fields);
        gboolean is_address = frame & FRAME_IS_ADDRESS;
        MethodId method = is_address ? name_address(process, frame >> 1)
                                     : trace_process_method(process, frame >> 1);
        if (is_address || !is_stub(process, method))
            add_frame(process, method);
    }
}

static void weigh_sample(TraceProcess *process, StackEvent *event, guint64 more, gboolean is_repeat)
{
    more = MIN(more, G_MAXINT32);
    process->samples.taken++;
    *(is_repeat ? &process->samples.taken : &process->samples.missed) += (gint64)more;
    /* The wall clock runs on while a thread cannot, and its stack stays as it is. */
    if (process->samples.by_wall_clock)
        event->count += (double)more;
    else
        event->missed = (guint32)more;
}

static void weigh_allocation(const TraceProcess *process, StackEvent *event, guint64 size)
{
    if (process->bytes_per_stack && size)
        event->count = objects_per_sample((double)size, (double)process->bytes_per_stack);
    event->bytes = event->count * (double)size;
}

void trace_stacks_take(TraceProcess *process, ThreadId thread, RecordTag tag, RecordCursor *fields)
{
    BatchKind kind = tag == RECORD_SAMPLE  ? BATCH_SAMPLE
                     : tag == RECORD_THROW ? BATCH_THROW
                                           : BATCH_ALLOCATION_STACK;
    gint64 time_ns = trace_process_time(process, record_number(fields));
    /* The JVM has no exact counts by type, so they come from these too. */
    unsigned totals =
        tag == RECORD_ALLOCATION && trace_process_is_jvm(process) ? BATCH_ALLOCATIONS : 0;
    if (!(process->input->sink->wanted & (kind | totals)))
        return;
    guint64 first = record_number(fields);
    guint64 second = record_number(fields);
    gboolean is_cut = record_number(fields) != 0;
    StackEvent event = {.count = 1};
    g_array_set_size(process->frames, 0);
    if (kind == BATCH_SAMPLE) {
        gboolean is_repeat = second == ACTIVITY_WAITING;
        weigh_sample(process, &event, first, is_repeat);
        add_sampled_leaf(process, fields, is_repeat ? ACTIVITY_PROGRAM : (ThreadActivity)second);
    } else {
        event.type = trace_process_type(process, first);
        weigh_allocation(process, &event, second);
        sink_send(process->input->sink, (Batch){(BatchKind)totals, thread, 1, .stack = &event,
                                                .time_ns = time_ns, .has_time = TRUE});
        if (totals && !(process->events & EVENT_ALLOC_STACKS))
            return;
    }
    add_other_frames(process, fields);
    if (is_cut)
        add_frame(process, METHOD_CUT);
    process->has_cut_stacks |= is_cut;
    event.frames = (MethodId *)process->frames->data;
    event.depth = process->frames->len;
    sink_send(process->input->sink, (Batch){kind, thread, 1, .stack = &event, .time_ns = time_ns});
}
