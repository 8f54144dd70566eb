/* What an analysis yields and a writer prints: rows under typed columns. Rows with parents make it
 * a tree. Texts in cells are borrowed, usually from Symbols. */
#pragma once

#include "format/event_set.h"

#include <glib.h>

typedef enum {
    COLUMN_NAME, /* the one text that says what a row is */
    COLUMN_TEXT,
    COLUMN_PATH,
    COLUMN_COUNT,
    COLUMN_TIME,
    COLUMN_MOMENT, /* a time since the start */
    COLUMN_ID,     /* a number that is no amount */
    COLUMN_DEPTH,
    COLUMN_PERCENT, /* a change, in hundredths of a percent */
    COLUMN_FLAG,
} ColumnType;

/* How the amounts in a column add up. */
typedef enum {
    SUM_PLAIN,
    SUM_NESTED,  /* a row includes what it calls or holds, which has rows too */
    SUM_HIGHEST, /* a level: of several, the highest counts */
} Summing;

typedef struct {
    const char *key;
    const char *title; /* NULL leaves the column out of text output */
    ColumnType type;
    gboolean hide_if_zero; /* in text output */
    gboolean is_signed;    /* text output writes a plus too */
    gboolean hide_if_same; /* in every row, in text output */
    Summing summing;
    const char *lead; /* text output gives the cell a line under its row, after these words */
} Column;

typedef union {
    gint64 number;
    const char *text;
    char **path; /* from table_own_path */
} Cell;

#define CELL_NULL G_MININT64
#define PATH_SEPARATOR " -> "
#define COLUMN_NONE G_MAXUINT
#define ROW_NONE G_MAXUINT32

typedef struct {
    const char *view;
    const char *title;
    const char *measure; /* the key of what is compared, or what a page's tree is weighed by */
    EventSet topic;      /* the events that it is made of */
    const Column *columns;
    guint column_count;
    GArray *cells;
    GArray *parents; /* guint32; a parent comes before its children */
    GPtrArray *paths;

    /* Unless it is COLUMN_NONE, rows sort by this first, highest first. */
    guint group_column;

    /* Text output shows this column as a share of `whole` too, if that is positive. */
    guint share_column;
    gint64 whole;

    const char *headline; /* a finding that needs more than the rows hold; else NULL */
    guint finding_count;  /* of its report's findings, which come in the order of the tables */

    /* Set by table_arrange. */
    GArray *order;       /* guint32: the rows to show */
    guint matching_rows; /* before the limit */
    guint sort_column;
} Table;

Table *table_new(const Column *columns, guint column_count);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Copies a cell for each column. Returns the number of the row. */
guint32 table_add_row(Table *table, guint32 parent, const Cell *cells);
char **table_own_path(Table *table, char **path);
/* Returns the index of the column with this key, or -1. */
int table_find_column(const Table *table, const char *key);
/* The same for a column to sort or compare by, as typed: `self` will do for self_ns. */
int table_find_typed_column(const Table *table, const char *typed);
guint table_name_column(const Table *table);
/* What a reader knows a row by: "Order in Shop:Add ()". */
char *table_row_label(const Table *table, const Cell *row);
/* Adds a column up over all rows. Nulls count as nothing. */
gint64 table_sum(const Table *table, guint column);

static inline guint table_row_count(const Table *table)
{
    return table->parents->len;
}

static inline Cell *table_row(const Table *table, guint32 row)
{
    return &g_array_index(table->cells, Cell, (gsize)row * table->column_count);
}

/* The sum is null only if both numbers are. */
static inline gint64 cell_sum(gint64 a, gint64 b)
{
    return a == CELL_NULL ? b : b == CELL_NULL ? a : (gint64)((guint64)a + (guint64)b);
}

static inline gint64 column_add(const Column *column, gint64 a, gint64 b)
{
    return column->summing == SUM_HIGHEST ? MAX(a, b) : cell_sum(a, b);
}

static inline gboolean column_is_amount(const Column *column)
{
    return column->type == COLUMN_COUNT || column->type == COLUMN_TIME;
}

static inline gboolean column_is_text(const Column *column)
{
    return column->type == COLUMN_NAME || column->type == COLUMN_TEXT;
}
