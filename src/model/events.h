/* The events that every reader emits and every analysis consumes. They stream in batches of one
 * kind and one thread; a thread's batches of a kind come in order, and threads may interleave. */
#pragma once

#include "model/profile.h"

typedef enum {
    BATCH_CALLS = 1 << 0,
    BATCH_COUNTS = 1 << 1,
    BATCH_COMPILES = 1 << 2,
} BatchKind;

/* Enters and leaves, in parallel arrays so that a stage can treat many at once. METHOD_NONE leaves
 * the innermost frame. By the end of its input a reader has left every frame that it entered, so a
 * killed run still adds up. */
typedef struct {
    gint64 *times_ns;
    MethodId *methods;
    guint32 weight;  /* 0 if they were not recorded, and only keep the stack right; else 1 */
    guint32 cost_ps; /* what recording each added to the time before it */
} CallEvents;

typedef struct {
    MethodId method;
    gint64 calls;
} CountEvent;

/* A finished compile. It comes after those nested in it. */
typedef struct {
    MethodId method;
    CompileOutcome outcome;
    gint64 start_ns;
    gint64 total_ns;
    gint64 self_ns;
    gint64 code_bytes;
    guint32 depth;
    gboolean inside_itself; /* its total is part of another of the same method */
} CompileEvent;

typedef struct {
    BatchKind kind;
    ThreadId thread;
    size_t count;
    union {
        CallEvents calls;
        CountEvent *counts;
        CompileEvent *compiles;
    };
} Batch;

/* Small enough to stay in the first-level cache on its way from reader to analysis. */
enum {
    BATCH_CAPACITY = 512
};

typedef struct {
    unsigned wanted; /* BatchKinds; a reader need not decode the others */
    /* A stage that filters may rewrite the batch. Analyses only read it. */
    void (*consume)(void *state, Batch *batch);
    void *state;
} EventSink;

static inline void sink_send(const EventSink *sink, Batch batch)
{
    if (batch.count > 0 && (sink->wanted & batch.kind))
        sink->consume(sink->state, &batch);
}

/* Collects call events one by one and sends them in batches. */
typedef struct {
    const EventSink *sink;
    ThreadId thread;
    guint32 weight;
    guint32 cost_ps;
    size_t count;
    gint64 times_ns[BATCH_CAPACITY];
    MethodId methods[BATCH_CAPACITY];
} CallBuffer;

static inline void call_buffer_flush(CallBuffer *buffer)
{
    CallEvents calls = {buffer->times_ns, buffer->methods, buffer->weight, buffer->cost_ps};
    sink_send(buffer->sink, (Batch){BATCH_CALLS, buffer->thread, buffer->count, .calls = calls});
    buffer->count = 0;
}

static inline void call_buffer_add(CallBuffer *buffer, gint64 time_ns, MethodId method)
{
    buffer->times_ns[buffer->count] = time_ns;
    buffer->methods[buffer->count] = method;
    if (++buffer->count == BATCH_CAPACITY)
        call_buffer_flush(buffer);
}
