/* The events that are about their stack: allocations and throws. */
#include "read/byte_sampling.h"
#include "read/nettrace/process.h"

enum {
    SMALLEST_OBJECT = 8,
};

/* What a cast throws and what boxing allocates are charged to the caller of these helpers, as they
 * are on Mono. */
static gboolean is_cast_helper(const ClrProcess *process, MethodId method)
{
    return g_str_has_prefix(symbols_method(process->input->profile->symbols, method)->name,
                            "System.Runtime.CompilerServices.CastHelpers:");
}

void clr_stacks_send(ClrProcess *process, const ClrEvent *event, BatchKind kind, StackEvent sent)
{
    for (gsize i = 0; i < sent.depth; i++) {
        process->has_unresolved_frames |= sent.frames[i] == METHOD_UNRESOLVED;
        process->has_cut_stacks |= sent.frames[i] == METHOD_CUT;
    }
    sink_send(process->input->sink, (Batch){kind, clr_process_thread(process, event)->id, 1,
                                            .stack = &sent, .time_ns = event->time_ns});
}

static void send_with_stack(ClrProcess *process, const ClrEvent *event, BatchKind kind,
                            StackEvent sent)
{
    static const MethodId profiler = METHOD_PROFILER;
    ClrStack *stack = event->stack;
    if (stack) {
        clr_names_resolve(process->names, stack);
        sent.frames = stack->frames;
        sent.depth = stack->depth;
    }
    if (clr_tracing_count_frames(process, event, sent.frames, sent.depth) > 0) {
        sent.frames = &profiler;
        sent.depth = 1;
    }
    while (sent.depth > 1 && is_cast_helper(process, *sent.frames)) {
        sent.frames++;
        sent.depth--;
    }
    clr_stacks_send(process, event, kind, sent);
}

static TypeId take_type(ClrProcess *process, ClrEvent *event)
{
    ByteCursor *payload = &event->payload;
    guint64 handle = take_pointer(payload, event->pointer_size);
    return clr_types_named(clr_names_types(process->names), handle, take_utf16(payload));
}

static StackEvent scale_sample(ClrProcess *process, ClrEvent *event)
{
    ByteCursor *payload = &event->payload;
    take_bytes(payload, 6); /* the kind of heap, and the runtime's id */
    TypeId type = take_type(process, event);
    take_bytes(payload, event->pointer_size); /* the object */
    guint64 stated = take_wide_le(payload, 8);
    double size = (double)CLAMP(stated, SMALLEST_OBJECT, LARGEST_AMOUNT);
    double count = objects_per_sample(size, CLR_BYTES_PER_ALLOCATION_EVENT);
    return (StackEvent){.type = type, .count = count, .bytes = count * size};
}

/* A tick comes after every 100 KiB. All of those bytes are charged to the object that crossed the
 * mark. */
static StackEvent scale_tick(ClrProcess *process, ClrEvent *event)
{
    ByteCursor *payload = &event->payload;
    take_bytes(payload, 10); /* the amount in 32 bits, the kind of heap, and the runtime's id */
    guint64 stated = take_wide_le(payload, 8);
    double bytes = (double)MIN(stated, LARGEST_AMOUNT);
    TypeId type = take_type(process, event);
    /* Older runtimes leave the object's size out, which is no fault of the event. */
    ByteCursor newer = *payload;
    take_bytes(&newer, 4 + event->pointer_size); /* the heap's index, and the object */
    guint64 size = take_wide_le(&newer, 8);
    process->has_unsized_allocations |= size == 0;
    return (StackEvent){.type = type, .count = size ? bytes / (double)size : 1, .bytes = bytes};
}

static void take_allocation(ClrProcess *process, ClrEvent *event)
{
    gboolean is_sample = event->kind == CLR_ALLOCATION_SAMPLE;
    if (is_sample != process->has_allocation_samples)
        return;
    StackEvent sent = is_sample ? scale_sample(process, event) : scale_tick(process, event);
    if (event->payload.malformed)
        return;
    sink_send(process->input->sink,
              (Batch){BATCH_ALLOCATIONS, clr_process_thread(process, event)->id, 1, .stack = &sent,
                      .time_ns = event->time_ns, .has_time = TRUE});
    if (clr_process_wants(process, EVENT_ALLOC_STACKS, BATCH_ALLOCATION_STACK))
        send_with_stack(process, event, BATCH_ALLOCATION_STACK, sent);
}

void clr_stacks_take(ClrProcess *process, ClrEvent *event)
{
    if (event->kind != CLR_THROW) {
        if (clr_process_wants(process, EVENT_ALLOC, BATCH_ALLOCATIONS | BATCH_ALLOCATION_STACK))
            take_allocation(process, event);
    } else if (clr_process_wants(process, EVENT_EXCEPTIONS, BATCH_THROW)) {
        TypeId type =
            clr_types_named(clr_names_types(process->names), 0, take_utf16(&event->payload));
        send_with_stack(process, event, BATCH_THROW, (StackEvent){.type = type, .count = 1});
    }
}
