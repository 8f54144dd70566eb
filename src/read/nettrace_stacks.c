/* The events that are about their stack: samples, allocations and throws. */
#include "read/byte_sampling.h"
#include "read/nettrace_process.h"

enum {
    SAMPLE_OUTSIDE = 1,
    SAMPLE_MANAGED = 2,
    /* On a busy machine, a thread can be held over several. */
    MOST_SAMPLES_OF_A_RETURN = 4,
    SMALLEST_OBJECT = 8,
};

/* On Mono, what a cast throws and what boxing allocates belong to the method that has them. */
static gboolean is_cast_helper(const ClrProcess *process, MethodId method)
{
    return g_str_has_prefix(symbols_method(process->input->profile->symbols, method)->name,
                            "System.Runtime.CompilerServices.CastHelpers:");
}

/* Returns its innermost frame. */
static MethodId send_with_stack(ClrProcess *process, const ClrEvent *event, BatchKind kind,
                                StackEvent sent)
{
    static const MethodId unwalked = METHOD_UNWALKED;
    ClrStack *stack = event->stack;
    if (stack) {
        gboolean is_new = stack->naming == 0;
        clr_names_resolve(process->names, stack);
        for (guint32 i = 0; is_new && i < stack->depth; i++) {
            process->has_unresolved_frames |= stack->frames[i] == METHOD_UNRESOLVED;
            process->has_cut_stacks |= stack->frames[i] == METHOD_CUT;
        }
        sent.frames = stack->frames;
        sent.depth = stack->depth;
        while (kind != BATCH_SAMPLE && sent.depth > 1 && is_cast_helper(process, *sent.frames)) {
            sent.frames++;
            sent.depth--;
        }
    }
    if (sent.depth == 0 && kind == BATCH_SAMPLE) {
        sent.frames = &unwalked;
        sent.depth = 1;
    }
    sink_send(process->input->sink, (Batch){kind, clr_process_thread(process, event)->id, 1,
                                            .stack = &sent, .time_ns = event->time_ns});
    return sent.depth ? sent.frames[0] : METHOD_NONE;
}

/* A thread that wakes while the others are stopped for a sample is held where it returns, and the
 * runtime then calls it managed. With many idle threads, those samples outnumber the true ones. */
static guint32 true_state(ClrThread *thread, const ClrStack *stack, guint32 state)
{
    guint64 address = stack && stack->address_count ? stack->addresses[0] : 0;
    if (state == SAMPLE_MANAGED && address && address == thread->outside_at &&
        thread->returns++ < MOST_SAMPLES_OF_A_RETURN)
        return SAMPLE_OUTSIDE;
    thread->outside_at = state == SAMPLE_OUTSIDE ? address : 0;
    thread->returns = 0;
    return state;
}

static void take_sample(ClrProcess *process, ClrEvent *event)
{
    ClrSamples *samples = &process->samples;
    if (samples->rounds == 0) {
        samples->tid = event->tid;
        samples->first_ns = event->time_ns;
    }
    if (samples->tid == event->tid) {
        samples->rounds++;
        samples->last_ns = event->time_ns;
    }
    guint32 state =
        true_state(clr_process_thread(process, event), event->stack, fields_word(&event->payload));
    ++*(state == SAMPLE_MANAGED   ? &samples->running
        : state == SAMPLE_OUTSIDE ? &samples->outside
                                  : &samples->failed);
    if (state == SAMPLE_MANAGED || (state == SAMPLE_OUTSIDE && clr_process_keeps_waiting(process)))
        samples->unresolved += send_with_stack(process, event, BATCH_SAMPLE,
                                               (StackEvent){.count = 1}) == METHOD_UNRESOLVED;
}

static TypeId take_type(ClrProcess *process, Fields *payload)
{
    guint64 handle = fields_pointer(payload);
    return clr_types_named(clr_names_types(process->names), handle, fields_utf16(payload));
}

static StackEvent scale_sample(ClrProcess *process, Fields *payload)
{
    fields_bytes(payload, 6);
    TypeId type = take_type(process, payload);
    fields_pointer(payload);
    guint64 stated = fields_number(payload, 8);
    double size = (double)CLAMP(stated, SMALLEST_OBJECT, LARGEST_AMOUNT);
    double count = objects_per_sample(size, CLR_BYTES_PER_ALLOCATION_EVENT);
    return (StackEvent){.type = type, .count = count, .bytes = count * size};
}

/* All the bytes since the last tick go to the object that crossed the mark. */
static StackEvent scale_tick(ClrProcess *process, Fields *payload)
{
    fields_bytes(payload, 10);
    guint64 stated = fields_number(payload, 8);
    double bytes = (double)MIN(stated, LARGEST_AMOUNT);
    TypeId type = take_type(process, payload);
    Fields newer = *payload;
    fields_bytes(&newer, 4 + payload->pointer_size);
    guint64 size = fields_number(&newer, 8);
    process->has_unsized_allocations |= size == 0;
    return (StackEvent){.type = type, .count = size ? bytes / (double)size : 1, .bytes = bytes};
}

static void take_allocation(ClrProcess *process, ClrEvent *event)
{
    gboolean is_sample = event->kind == CLR_ALLOCATION_SAMPLE;
    if (is_sample != process->has_allocation_samples)
        return;
    StackEvent sent = (is_sample ? scale_sample : scale_tick)(process, &event->payload);
    if (event->payload.is_short)
        return;
    sink_send(process->input->sink,
              (Batch){BATCH_ALLOCATIONS, clr_process_thread(process, event)->id, 1, .stack = &sent,
                      .time_ns = event->time_ns, .has_time = TRUE});
    if (clr_process_wants(process, EVENT_ALLOC_STACKS, BATCH_ALLOCATION_STACK))
        send_with_stack(process, event, BATCH_ALLOCATION_STACK, sent);
}

void clr_stacks_take(ClrProcess *process, ClrEvent *event)
{
    if (event->kind == CLR_SAMPLE) {
        if (clr_process_wants(process, EVENT_SAMPLES, BATCH_SAMPLE))
            take_sample(process, event);
    } else if (event->kind != CLR_THROW) {
        if (clr_process_wants(process, EVENT_ALLOC, BATCH_ALLOCATIONS | BATCH_ALLOCATION_STACK))
            take_allocation(process, event);
    } else if (clr_process_wants(process, EVENT_EXCEPTIONS, BATCH_THROW)) {
        TypeId type =
            clr_types_named(clr_names_types(process->names), 0, fields_utf16(&event->payload));
        send_with_stack(process, event, BATCH_THROW, (StackEvent){.type = type, .count = 1});
    }
}
