/* Finds which rows of two tables, or of two trees, are the same thing. */
#pragma once

#include "analyze/compare/growth.h"
#include "analyze/views/view.h"

typedef struct RowPair {
    guint32 parent; /* an earlier pair, or ROW_NONE */
    guint32 depth;
    const Cell *rows[2];          /* the first of that name in each run, or NULL */
    Growth growth;                /* over all of that name */
    gboolean is_chosen;           /* either table's `order` has it */
    gboolean is_inexact;          /* its change says nothing about the program */
    gboolean is_renamed;          /* the rows differ in generated numbers */
    gboolean may_be_renumbered;   /* its family changed in size, so its number proves nothing */
    const struct RowPair *former; /* whose old row it is judged against, if not its own */
} RowPair;

/* Of RowPair, for all rows: leaving some out would change how the others pair. Rows are the same if
 * the texts that a reader sees are. But names that differ only in the numbers that a compiler made
 * up are a family, and one that is as large in both runs pairs in numeric order. */
GArray *row_pairs_find(const View *view, const Table *const tables[2], const char *measure,
                       const EventColumn *events);
