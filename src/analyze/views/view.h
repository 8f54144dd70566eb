/* A view is one analysis: it consumes events and yields a table. Add one to `views` in all.c. */
#pragma once

#include "base/name_match.h"
#include "model/events.h"
#include "model/table.h"

typedef struct {
    Profile *profile;
    NameMatch *match; /* may be NULL */
    guint depth;      /* the deepest row wanted of a tree, or DEPTH_DEFAULT */
    EventSet measure; /* what a tree is to be weighed by, or 0 */
    gboolean is_for_summary;
    Table *table;             /* rows can be added as events come */
    gboolean wants_every_row; /* even in a summary */
} ViewContext;

typedef struct {
    const Profile *profile;
    gint64 span_ns; /* of the run, or of the part that was asked for */
    GPtrArray *sentences;
} Findings;

void findings_add(Findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define DEPTH_DEFAULT G_MAXUINT

typedef struct {
    const char *name;
    const char *help;
    EventSet needs; /* any one of these */
    unsigned batches;
    const Column *columns;
    guint column_count;
    gboolean applies_match; /* the analysis itself picks rows by `match` */
    /* For diff: the keys of columns, of which the first that both runs have is compared. */
    const char *compared_by[5];
    gboolean compares_latest; /* only the rows with each process's highest `group_column` */
    gboolean is_inverted;     /* a tree whose deeper rows only split up those at depth 0 */

    void *(*start)(const ViewContext *context);
    void (*consume)(void *state, Batch *batch);
    /* Adds the rows, sets the table's title and default sort column, and frees the state. */
    void (*finish)(void *state, Table *table);
    /* Adds what stands out in the table, which has rows. NULL keeps the view out of the summary. */
    void (*summarise)(const Table *table, Findings *findings);
} View;

extern const View jit_view, calls_view, tree_view, callers_view, threads_view, samples_view,
    alloc_view, alloc_sites_view, exceptions_view, gc_view, freed_view, live_view, heap_view,
    leaks_view;

/* NULL-terminated. */
extern const View *const views[];

/* A `start` for a view whose state is a copy of the context. */
void *view_keep_context(const ViewContext *context);
/* The row with the highest number in `column`. */
const Cell *view_top_row(const Table *table, guint column);
