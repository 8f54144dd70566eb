/* A view is one analysis: it consumes events and yields a table. Add one to `views` in view.c. */
#pragma once

#include "model/events.h"
#include "model/name_match.h"
#include "model/table.h"

typedef struct {
    Profile *profile;
    NameMatch *match; /* may be NULL */
    guint depth;      /* the deepest row wanted of a tree, or DEPTH_DEFAULT */
} ViewContext;

#define DEPTH_DEFAULT G_MAXUINT

typedef struct {
    const char *name;
    const char *help;
    EventSet needs; /* any one of these */
    unsigned batches;
    const Column *columns;
    guint column_count;
    gboolean applies_match; /* the analysis itself picks rows by `match` */

    void *(*start)(const ViewContext *context);
    void (*consume)(void *state, Batch *batch);
    /* Adds the rows, sets the table's title and default sort column, and frees the state. */
    void (*finish)(void *state, Table *table);
    /* Adds what stands out in the table, as sentences. NULL keeps the view out of the summary. */
    void (*summarise)(const Table *table, const Profile *profile, GPtrArray *findings);
} View;

extern const View jit_view, calls_view, tree_view, callers_view, threads_view;

/* NULL-terminated. */
extern const View *const views[];

/* The row with the highest number in `column`, or ROW_NONE if none is above zero. */
guint32 view_top_row(const Table *table, guint column);
