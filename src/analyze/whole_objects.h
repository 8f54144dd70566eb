/* A stage that settles, for all views and exports alike, whose an allocation or a throw is and what
 * it weighs. Its stack then ends in the method that it is charged to, and its amounts are whole
 * numbers, which add up to the same however they are grouped. Samples of different rates are
 * brought to one here too. */
#pragma once

#include "model/events.h"

typedef struct WholeObjects WholeObjects;

WholeObjects *whole_objects_new(Profile *profile, EventSink next);
void whole_objects_free(WholeObjects *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WholeObjects, whole_objects_free)

EventSink whole_objects_sink(WholeObjects *stage);
