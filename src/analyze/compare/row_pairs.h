/* Finds which rows of two tables, or of two trees, are the same thing. */
#pragma once

#include "analyze/compare/growth.h"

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

typedef struct {
    const char *measure; /* the key of the column that is compared */
    EventColumn events;
    gboolean takes_only_latest; /* the rows with each process's highest `group_column` */
    gboolean has_native_code;   /* which one of the runs may have no names for */
} Pairing;

/* Returns a RowPair for all rows, since leaving some out would change how the others pair. Two rows
 * are the same if the texts that a reader sees are. Names that differ only in the numbers that a
 * compiler made up are a family, and a family that is as large in both runs pairs in numeric order.
 */
GArray *row_pairs_find(const Table *const tables[2], const Pairing *pairing);

static inline RowPair *row_pair_at(const GArray *pairs, guint32 place)
{
    return &g_array_index(pairs, RowPair, place);
}

/* The run whose row names the pair: the new one, if it has the row. */
static inline int row_pair_shown_run(const RowPair *pair)
{
    return pair->rows[RUN_NEW] ? RUN_NEW : RUN_OLD;
}

static inline double row_pair_change(const RowPair *pair)
{
    return (double)pair->growth.amounts[RUN_NEW] - (double)pair->growth.amounts[RUN_OLD];
}
