/* Cuts a tree of any size down to a flame graph: the widest frames with their exact amounts, and
 * under each of them one row for the rest. */
#pragma once

#include "analyze/calls/call_tree.h"

typedef struct {
    const CallTree *tree; /* with its threads apart */
    const Symbols *symbols;
    /* In a comparison, the nodes before this are the old run's; else it is 0. */
    guint32 first_new;
} FlameSource;

typedef struct {
    const char *view;
    gboolean is_inverted;  /* self amounts, split up by their callers */
    gboolean is_by_thread; /* the outermost rows are threads */
    guint most_frames;
} FlameShape;

Table *flame_table(const FlameSource *source, const FlameShape *shape);
