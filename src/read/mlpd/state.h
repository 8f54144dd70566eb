/* The state that the parts of the .mlpd reader share. */
#pragma once

#include "read/heap_builder.h"
#include "read/mlpd/names.h"
#include "read/mlpd/options.h"
#include "read/stack_tally.h"

typedef struct {
    guint64 address;
    TypeId type;
} MlpdException;

/* One stop of the world, which the collecting thread reports. */
typedef struct {
    gint64 start_ns;
    gint64 walk_ns;
    gint64 minor_end_ns; /* 0 if there was none */
    gboolean started_major;
    gboolean ended_major;
} MlpdPause;

typedef struct {
    guint64 key; /* the profiler's id for it */
    ThreadId id;
    GArray *stack; /* MethodId: METHOD_NONE, and then the open calls */
    guint depth;
    gint64 calls_ns;
    MlpdPause pause;
    /* A throw has only an address, so the latest allocations of exceptions are kept. */
    MlpdException exceptions[8];
    guint exception_count;
} MlpdThread;

typedef struct {
    GTree *regions;
    GArray *roots; /* of the latest collection */
    HeapBuilder *builder;
    guint64 thread;
    gint64 start_ns;
    gint64 walk_start_ns;
    guint started;
    guint finished;
    gint64 collections;
    gint64 bytes;
} MlpdHeap;

typedef struct {
    const Input *input;
    MlpdHeader header;
    MlpdOptions options;
    MlpdCursor cursor;
    MlpdNames *names;
    Process *process;
    GHashTable *threads;
    GArray *frames;     /* MethodId: the stack being sent */
    gint64 stack_ns;    /* and its time */
    GArray *open_calls; /* guint64: room for those of a thread, as a site's frames */
    StackTally *allocations;
    MlpdHeap heap;
    EventSet events; /* those of the options, and any others that were seen */
    /* The runtime shuts down on its first thread, whose end is the last that it reports. */
    MlpdEvent first_start;
    gboolean has_shut_down;
    gboolean has_untyped_throws;
    gsize deepest_calls;
} MlpdReader;

MlpdThread *mlpd_reader_thread(MlpdReader *reader, guint64 key);

static inline gint64 mlpd_reader_time(const MlpdReader *reader, guint64 time_ns)
{
    return CLAMP((gint64)(time_ns - reader->header.start_ns), 0, LARGEST_AMOUNT);
}

/* In heap.c: collections and snapshots. */
void mlpd_heap_start(MlpdHeap *heap);
void mlpd_heap_clear(MlpdHeap *heap);
void mlpd_heap_take(MlpdReader *reader, MlpdThread *thread, const MlpdEvent *event,
                    const guint64 *details);
/* In stacks.c: allocations, throws and samples. */
void mlpd_stacks_take(MlpdReader *reader, MlpdThread *thread, const MlpdEvent *event,
                      const guint64 *details);
void mlpd_stacks_send_site(void *reader, const Site *site);
