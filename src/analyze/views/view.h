/* A view is one analysis: it consumes events and yields a table. Its row also says all that the
 * summary, diff, the exports and the page need to know of it. Add one to `views` in all.c. */
#pragma once

#include "analyze/calls/stack_tally.h"
#include "analyze/compare/noise.h"
#include "base/name_match.h"
#include "model/events.h"
#include "model/looks.h"
#include "model/table.h"

typedef struct View View;

enum {
    MOST_VIEWS = 32
};

typedef struct {
    const View *at[MOST_VIEWS];
    guint count;
} ViewList;

#define DEPTH_DEFAULT G_MAXUINT

typedef struct {
    Profile *profile;
    Table *table;     /* rows can be added to it as events come */
    NameMatch *match; /* may be NULL */
    /* For a tree: the deepest row that is wanted, or DEPTH_DEFAULT, and the views whose measures it
     * may be weighed by. It takes the first of them that was recorded. */
    guint depth;
    const ViewList *measures;
    gboolean is_for_summary;
    gboolean wants_every_row; /* even in a summary */
} ViewContext;

typedef struct {
    const Profile *profile;
    gint64 span_ns; /* of the run, or of the part that was asked for */
    GPtrArray *sentences;
} Findings;

void findings_add(Findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* How a view's events weigh a call tree: for --by, and for the page's flame graphs. */
typedef struct {
    EventSet event;
    BatchKind batch;
    void (*add)(CallTree *tree, const Batch *batch);
    gboolean counts_calls; /* the tree has a column for them, beside its times */
    MeasureLook look;
} TreeMeasure;

/* What --thread does to a view if the recording has no threads for its events. */
typedef struct {
    gboolean is_harmless; /* else the view is refused, or left out of a summary */
    const char *cause;    /* for that message; NULL for general words */
    const char *noun;     /* for what is left out, as "compiles"; NULL for the event's name */
} Threadless;

struct View {
    const char *name;
    const char *help;
    EventSet needs; /* any one of these */
    unsigned batches;
    const Column *columns;
    guint column_count;

    void *(*start)(const ViewContext *context);
    void (*consume)(void *state, Batch *batch);
    /* Adds the rows, sets the table's title and default sort column, and frees the state. */
    void (*finish)(void *state, Table *table);
    /* Adds what stands out in the table, which has rows. NULL keeps the view out of the summary. */
    void (*summarise)(const Table *table, Findings *findings);

    /* For the options of a query. */
    gboolean
        is_tree; /* its `needs`, `batches` and `noise` are those of the measure that it shows */
    gboolean applies_match; /* the analysis itself picks rows by `match` */
    gboolean takes_snapshot_number;
    Threadless threadless;

    /* For diff. Of the columns in `compared_by`, the first that both runs have is compared. */
    const char *compared_by[5];
    NoiseModel *noise;
    gboolean compares_latest; /* only the rows with each process's highest `group_column` */
    gboolean is_inverted;     /* it is a tree whose deeper rows only split up those at depth 0 */

    /* For a view of stacks; either may be NULL. */
    const TreeMeasure *measure;
    const Weighing *weighing;
    /* If the user chooses no measure or weighing, the lowest rank that was recorded is shown. A
     * view with no rank comes after all that have one. */
    guint rank;

    ViewLook look;      /* on the page */
    const View *figure; /* makes the table that the page's timeline draws; may be NULL */
    TrackLook track;    /* in the timeline export */
};

/* A `start` for a view whose state is a copy of the context. */
void *view_keep_context(const ViewContext *context);
/* The row with the highest number in `column`. */
const Cell *view_top_row(const Table *table, guint column);
