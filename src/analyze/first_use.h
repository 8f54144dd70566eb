/* The methods that were compiled or loaded, in the order in which they became ready. */
#pragma once

#include "model/events.h"

typedef struct FirstUse FirstUse;

FirstUse *first_use_new(void);
void first_use_free(FirstUse *uses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FirstUse, first_use_free)

const EventSink *first_use_sink(FirstUse *uses);
/* Of const MethodIdentity *. A method that several domains or processes used is there for each. */
GPtrArray *first_use_methods(FirstUse *uses);
