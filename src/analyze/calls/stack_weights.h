/* Adds events up by stack, so that the stacks of a method or type come to its row in a view. */
#pragma once

#include "model/events.h"
#include "model/stack_set.h"

typedef struct {
    const char *name; /* of the view */
    const char *help;
    EventSet events;
    unsigned batches;
    Quantity quantities[AMOUNTS];
    guint weight;
} Weighing;

enum {
    WEIGHING_COUNT = 6
};

extern const Weighing weighings[WEIGHING_COUNT];

typedef struct StackWeights StackWeights;

/* With no `weighing`, the first that has any stacks is taken, or else the first that has anything.
 * Objects must have passed whole_objects.h. */
StackWeights *stack_weights_new(Profile *profile, const Weighing *weighing, gboolean by_thread);
void stack_weights_free(StackWeights *weights);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StackWeights, stack_weights_free)

EventSink stack_weights_sink(StackWeights *weights);
/* NULL if the events were not recorded. */
StackSet *stack_weights_finish(StackWeights *weights, GError **error);
