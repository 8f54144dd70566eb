#include "read/mlpd/state.h"

#include <string.h>

/* This bit, beside the thread in a site's owner, says that its frames are MethodIds and not the
 * profiler's addresses. */
#define FRAMES_ARE_IDS (G_GUINT64_CONSTANT(1) << 32)

/* The runtime's stubs between methods only clutter a stack. */
static void add_frame(MlpdReader *reader, MethodId method)
{
    if (method != METHOD_UNRESOLVED &&
        symbols_method(reader->input->profile->symbols, method)->origin != METHOD_STUB)
        g_array_append_val(reader->frames, method);
}

static void send_with_frames(MlpdReader *reader, BatchKind kind, ThreadId thread, StackEvent stack)
{
    stack.frames = (MethodId *)reader->frames->data;
    stack.depth = reader->frames->len;
    sink_send(reader->input->sink,
              (Batch){kind, thread, 1, .stack = &stack, .time_ns = reader->stack_ns});
}

/* `list` is a count, and then methods from the outermost. While the profiler records calls it
 * writes no stacks, since the calls give them. */
static SiteKey site_of(MlpdReader *reader, const MlpdThread *thread, const guint64 *list)
{
    gsize depth = thread->depth;
    if (list[0] || depth == 0)
        return (SiteKey){thread->id, .frames = list + 1, .depth = list[0]};
    if (reader->open_calls->len < depth)
        g_array_set_size(reader->open_calls, (guint)depth);
    guint64 *frames = (guint64 *)reader->open_calls->data;
    for (gsize i = 0; i < depth; i++)
        frames[i] = g_array_index(thread->stack, MethodId, i + 1);
    return (SiteKey){thread->id | FRAMES_ARE_IDS, .frames = frames, .depth = depth};
}

static void send_with_callers(MlpdReader *reader, BatchKind kind, const SiteKey *site,
                              StackEvent stack)
{
    if (!(reader->input->sink->wanted & kind))
        return;
    g_array_set_size(reader->frames, 0);
    for (gsize i = site->depth; i-- > 0;)
        add_frame(reader, site->owner & FRAMES_ARE_IDS
                              ? (MethodId)site->frames[i]
                              : mlpd_names_method(reader->names, site->frames[i]));
    send_with_frames(reader, kind, (ThreadId)site->owner, stack);
}

void mlpd_stacks_send_site(void *state, const Site *site)
{
    MlpdReader *reader = state;
    StackEvent stack = {.type = mlpd_names_type(reader->names, site->key.type),
                        .count = site->count,
                        .bytes = site->bytes};
    sink_send(reader->input->sink,
              (Batch){BATCH_ALLOCATIONS, (ThreadId)site->key.owner, 1, .stack = &stack,
                      .time_ns = reader->stack_ns, .has_time = TRUE});
    /* Allocations while the runtime starts have no stacks, and come before any that do. */
    if (reader->events & EVENT_ALLOC_STACKS || reader->options.most_frames)
        send_with_callers(reader, BATCH_ALLOCATION_STACK, &site->key, stack);
}

static gboolean may_be_exception(const MlpdReader *reader, guint64 vtable)
{
    const Type *type =
        symbols_type(reader->input->profile->symbols, mlpd_names_type(reader->names, vtable));
    return !type->is_array && (strstr(type->name, "Exception") || strstr(type->name, "Error"));
}

static void take_allocation(MlpdReader *reader, MlpdThread *thread, const MlpdEvent *event,
                            const guint64 *details)
{
    const EventSink *sink = reader->input->sink;
    reader->events |= EVENT_ALLOC | (details[2] || thread->depth ? EVENT_ALLOC_STACKS : 0);
    if (!(sink->wanted & (BATCH_ALLOCATIONS | BATCH_ALLOCATION_STACK | BATCH_THROW)))
        return;
    SiteKey key = sink->wanted & BATCH_ALLOCATION_STACK ? site_of(reader, thread, details + 2)
                                                        : (SiteKey){thread->id, .frames = details};
    key.type = event->subject;
    Site *site = stack_tally_find(reader->allocations, &key);
    if (site->count++ == 0)
        site->mark = may_be_exception(reader, event->subject);
    site->bytes += (double)MIN(details[1], LARGEST_AMOUNT);
    for (size_t i = 0; i < MIN(thread->exception_count, G_N_ELEMENTS(thread->exceptions)); i++) {
        if (thread->exceptions[i].address == details[0])
            thread->exceptions[i] = (MlpdException){0};
    }
    if (site->mark)
        thread->exceptions[thread->exception_count++ % G_N_ELEMENTS(thread->exceptions)] =
            (MlpdException){details[0], mlpd_names_type(reader->names, event->subject)};
    if (sink->wants_every_time)
        stack_tally_flush(reader->allocations);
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
    SiteKey site = site_of(reader, thread, details);
    send_with_callers(reader, BATCH_THROW, &site, stack);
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
    send_with_frames(reader, BATCH_SAMPLE, mlpd_reader_thread(reader, event->subject)->id,
                     (StackEvent){.count = 1});
}

void mlpd_stacks_take(MlpdReader *reader, MlpdThread *thread, const MlpdEvent *event,
                      const guint64 *details)
{
    reader->stack_ns = mlpd_reader_time(reader, event->time_ns);
    if (event->kind == MLPD_ALLOCATION)
        take_allocation(reader, thread, event, details);
    else if (event->kind == MLPD_THROW)
        take_throw(reader, thread, event, details);
    else
        take_sample(reader, event, details);
}
