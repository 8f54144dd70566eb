/* A stage that turns the times of calls into the program's own. It stops each thread's clock during
 * the frames of the compiler, the profiler and a pause, which it removes, and takes the measured
 * cost of events out. No later step corrects a time, since a thread's clock never runs backwards.
 */
#pragma once

#include "model/events.h"

typedef struct OwnTime OwnTime;

/* A usage error unless a view of these BatchKinds has times to keep raw. */
gboolean own_time_check_raw(const char *view, unsigned batches, GError **error);
/* With `keep_raw`, times stay as measured; those frames are still removed. */
OwnTime *own_time_new(Profile *profile, gboolean keep_raw, EventSink next);
void own_time_free(OwnTime *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnTime, own_time_free)

EventSink own_time_sink(OwnTime *stage);
/* After the last event: notes in the profile how much time this concerns. */
void own_time_remark(const OwnTime *stage);
