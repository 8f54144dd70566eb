/* Turns a chunk's constants into the profile's threads, types, methods and stacks. Java's names are
 * spelled as in a trace of our own agent. */
#pragma once

#include "model/events.h"
#include "read/jfr/constants.h"

typedef struct JfrNames JfrNames;

JfrNames *jfr_names_new(Profile *profile, gboolean wants_places);
void jfr_names_free(JfrNames *names);
void jfr_names_start_process(JfrNames *names, const Process *process);
/* Keys mean something else in each chunk. */
void jfr_names_start_chunk(JfrNames *names, const JfrConstants *constants);

/* A key that the chunk lacks gives a stand-in. */
ThreadId jfr_names_thread(JfrNames *names, guint64 key);
TypeId jfr_names_type(JfrNames *names, guint64 key);
MethodId jfr_names_method(JfrNames *names, guint64 key);
/* Sets the frames, their places if those are wanted, and the depth, which last until the next call.
 * False if the chunk lacks the stack. */
gboolean jfr_names_stack(JfrNames *names, guint64 key, StackEvent *event);
/* It stands in for events of the whole process. */
ThreadId jfr_names_all_threads(JfrNames *names);
