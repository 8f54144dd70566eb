#include "read/mlpd_reader.h"

#include <string.h>

/* The runtime's stubs between methods only clutter a stack. */
static void add_frame(MlpdReader *reader, MethodId method)
{
    if (method != METHOD_UNRESOLVED &&
        symbols_method(reader->input->profile->symbols, method)->origin != METHOD_STUB)
        g_array_append_val(reader->frames, method);
}

static void send_with_frames(MlpdReader *reader, BatchKind kind, ThreadId thread,
                             const MlpdEvent *event, StackEvent stack)
{
    stack.frames = (MethodId *)reader->frames->data;
    stack.depth = reader->frames->len;
    sink_send(reader->input->sink, (Batch){kind, thread, 1, .stack = &stack,
                                           .time_ns = mlpd_reader_time(reader, event->time_ns)});
}

/* While the profiler records calls it writes no stacks, since the calls give them. */
static void send_with_callers(MlpdReader *reader, BatchKind kind, const MlpdThread *thread,
                              const MlpdEvent *event, StackEvent stack, const guint64 *list)
{
    if (!(reader->input->sink->wanted & kind))
        return;
    g_array_set_size(reader->frames, 0);
    for (guint64 i = list[0]; i > 0; i--)
        add_frame(reader, mlpd_names_method(reader->names, list[i]));
    for (guint i = list[0] ? 0 : thread->stack->len; i > 0; i--)
        add_frame(reader, g_array_index(thread->stack, MethodId, i - 1));
    send_with_frames(reader, kind, thread->id, event, stack);
}

static void note_exception(const MlpdReader *reader, MlpdThread *thread, guint64 address,
                           TypeId type)
{
    for (size_t i = 0; i < MIN(thread->exception_count, G_N_ELEMENTS(thread->exceptions)); i++) {
        if (thread->exceptions[i].address == address)
            thread->exceptions[i] = (MlpdException){0};
    }
    const Type *named = symbols_type(reader->input->profile->symbols, type);
    if (!named->is_array && (strstr(named->name, "Exception") || strstr(named->name, "Error")))
        thread->exceptions[thread->exception_count++ % G_N_ELEMENTS(thread->exceptions)] =
            (MlpdException){address, type};
}

static void take_allocation(MlpdReader *reader, MlpdThread *thread, const MlpdEvent *event,
                            const guint64 *details)
{
    const EventSink *sink = reader->input->sink;
    reader->events |= EVENT_ALLOC | (details[2] || thread->stack->len ? EVENT_ALLOC_STACKS : 0);
    if (!(sink->wanted & (BATCH_ALLOCATIONS | BATCH_ALLOCATION_STACK | BATCH_THROW)))
        return;
    StackEvent stack = {.type = mlpd_names_type(reader->names, event->subject),
                        .count = 1,
                        .bytes = (double)MIN(details[1], LARGEST_AMOUNT)};
    sink_send(sink, (Batch){BATCH_ALLOCATIONS, thread->id, 1, .stack = &stack,
                            .time_ns = mlpd_reader_time(reader, event->time_ns), .has_time = TRUE});
    if (reader->events & EVENT_ALLOC_STACKS || reader->may_have_stacks)
        send_with_callers(reader, BATCH_ALLOCATION_STACK, thread, event, stack, details + 2);
    if (sink->wanted & BATCH_THROW)
        note_exception(reader, thread, details[0], stack.type);
}

static void take_throw(MlpdReader *reader, const MlpdThread *thread, const MlpdEvent *event,
                       const guint64 *details)
{
    StackEvent stack = {.type = TYPE_UNKNOWN, .count = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(thread->exceptions); i++)
        stack.type = thread->exceptions[i].address == event->subject ? thread->exceptions[i].type
                                                                     : stack.type;
    reader->events |= EVENT_EXCEPTIONS;
    reader->has_untyped_throws |= stack.type == TYPE_UNKNOWN;
    send_with_callers(reader, BATCH_THROW, thread, event, stack, details);
}

static void take_sample(MlpdReader *reader, const MlpdEvent *event, const guint64 *details)
{
    reader->events |= EVENT_SAMPLES;
    if (!(reader->input->sink->wanted & BATCH_SAMPLE))
        return;
    MethodId leaf = mlpd_names_code(reader->names, details[0]);
    g_array_set_size(reader->frames, 0);
    g_array_append_val(reader->frames, leaf);
    for (guint64 i = 0; i < details[1]; i++) {
        MethodId method = mlpd_names_method(reader->names, details[2 + i]);
        if (i > 0 || method != leaf)
            add_frame(reader, method);
    }
    send_with_frames(reader, BATCH_SAMPLE, mlpd_reader_thread(reader, event->subject)->id, event,
                     (StackEvent){.count = 1});
}

void mlpd_stacks_take(MlpdReader *reader, MlpdThread *thread, const MlpdEvent *event,
                      const guint64 *details)
{
    if (event->kind == MLPD_ALLOCATION)
        take_allocation(reader, thread, event, details);
    else if (event->kind == MLPD_THROW)
        take_throw(reader, thread, event, details);
    else
        take_sample(reader, event, details);
}
