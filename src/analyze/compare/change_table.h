/* The table of the rows that changed between two runs. */
#pragma once

#include "analyze/compare/judge.h"

enum {
    MOST_CHANGE_COLUMNS = 16
};

/* The table borrows its columns and some texts from here, and the other texts from the runs. */
typedef struct {
    Table *table;
    Column columns[MOST_CHANGE_COLUMNS];
    guint name_columns; /* how many of them are the view's own, which come first */
    GStringChunk *texts;
} ChangeTable;

/* Returns the places, as guint32, of the pairs in the table that are regressions. */
GArray *change_table_fill(ChangeTable *changes, const Judge *judge);
void change_table_clear(ChangeTable *changes);
