/* One process of a trace while it is read: turns its numbers into the profile's. */
#pragma once

#include "read/input.h"

typedef struct {
    ThreadId id;
    guint32 depth;   /* frames entered and not left */
    gint64 calls_ns; /* the time of its last call event */
    guint64 gap_ps;  /* the mean time between the events of its last chunk */
} TraceThread;

typedef struct {
    char *pattern;
    gboolean includes;
    gboolean has_matched;
} TraceFilter;

typedef struct {
    const Input *input;
    guint64 origin_ns; /* the start of the file */
    Process *process;
    GHashTable *images;     /* number -> name */
    GHashTable *methods;    /* number -> MethodId */
    GHashTable *threads;    /* number -> TraceThread */
    MethodId *word_methods; /* kept by trace_calls */

    EventSet events;
    ProcessFlags flags;
    GArray *filters; /* TraceFilter */
    guint32 exact_cost_ps;
    guint32 ticked_cost_ps;
    guint32 tick_ns;
    guint32 depth_limit;
    gboolean has_ticked_calls;
    GHashTable *uncounted; /* a set of MethodId */
    guint unnamed_count;
    const char *trouble;
    gboolean has_lost_data;
    gboolean has_ended;
    Ending ending;
} TraceProcess;

TraceProcess *trace_process_new(const Input *input, guint64 origin_ns);
void trace_process_free(TraceProcess *process);

/* Converts a time of the trace, and notes that the process was still alive then. */
gint64 trace_process_time(TraceProcess *process, guint64 monotonic_ns);
TraceThread *trace_process_thread(TraceProcess *process, guint64 number);
/* A method whose name was lost gets one made from its number. */
MethodId trace_process_method(TraceProcess *process, guint64 number);
/* Takes a record from the process's names. False if it does not know the tag. */
gboolean trace_process_learn(TraceProcess *process, guint64 tag, RecordCursor *fields);
