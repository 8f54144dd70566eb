/* All that the interactive page shows, ready for its writer. */
#pragma once

#include "model/looks.h"
#include "model/report.h"

typedef struct {
    const char *name; /* of its files */
    const Profile *profile;
} PageRun;

typedef struct {
    const char *name;
    const ViewLook *look;
    const MeasureLook *measure; /* NULL unless the view has a flame graph */
} PageView;

typedef struct {
    PageRun runs[2]; /* the old and the new, if they are compared */
    guint run_count;
    const Report *report; /* a summary, with the tables that are shown as such */
    /* Tables to draw from: flame graphs, callers and the timeline. All the rows of a tree are
     * shown; the others are arranged. */
    const GPtrArray *figures;
    const GArray *views; /* PageView, for every view; flame graphs are offered in this order */
    const char *choice;  /* the part of the run that is shown, in words; empty for all of it */
} Page;
