/* Every view, in the order in which help and the summary list them. */
#include "analyze/views/view.h"

const View *const views[] = {
    &samples_view, &calls_view,       &tree_view,       &callers_view, &jit_view,
    &alloc_view,   &alloc_sites_view, &exceptions_view, &gc_view,      &freed_view,
    &live_view,    &heap_view,        &leaks_view,      &threads_view, NULL,
};
