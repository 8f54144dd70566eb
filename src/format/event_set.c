#include "format/event_set.h"

#include <stdio.h>

const char *const event_names[EVENT_KIND_COUNT] = {
    "jit",          "counts", "calls", "samples", "alloc",
    "alloc-stacks", "gc",     "freed", "heap",    "exceptions",
};

EventList event_list(EventSet events)
{
    EventList list = {""};
    size_t length = 0;
    for (unsigned bit = 0; bit < EVENT_KIND_COUNT; bit++) {
        if (events & 1U << bit)
            length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%s",
                                       length ? "," : "", event_names[bit]);
    }
    return list;
}
