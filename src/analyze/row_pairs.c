#include "analyze/row_pairs.h"

/* <Main>b__3_0, <>c__DisplayClass5_0, <Load>d__12, <Main>c__AnonStorey1A, <>m__B,
 * <Run>g__Local|3_0,
 * <>__AnonType2, lambda_method7; and the JVM's lambda$main$0 and Outer$1. */
#define GENERATED_NUMBER                                                                       \
    "(>[b-fmosu]__(?:AnonStorey|Iterator|async|DisplayClass|AnonymousType)?|<>__AnonType|\\||" \
    "lambda_method|\\$)"                                                                       \
    "[0-9A-F][0-9A-F_]*+(?![G-Za-z])"

typedef struct {
    const Table *table;
    guint measure;
    GPtrArray *levels; /* by depth: GArray of the rows that count */
    guint32 *pairs;    /* by row */
} Side;

/* A snapshot is a state, so only each process's latest counts. */
static gboolean is_latest(const Table *table, const Cell *row, GHashTable *latest, gboolean notes)
{
    int pid = table_find_column(table, "pid");
    void *key = GINT_TO_POINTER(pid < 0 ? 0 : (int)row[pid].number);
    gint64 number = row[table->group_column].number;
    gint64 highest = (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(latest, key));
    if (notes && number > highest)
        g_hash_table_insert(latest, key, GSIZE_TO_POINTER((gsize)number));
    return number >= highest;
}

static Side side_make(const View *view, const Table *table, const char *measure)
{
    Side side = {table, (guint)table_find_column(table, measure),
                 g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                 g_new(guint32, table_row_count(table))};
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    for (guint32 row = 0; view->compares_latest && row < table_row_count(table); row++)
        is_latest(table, table_row(table, row), latest, TRUE);
    int depth_column = table_find_column(table, "depth");
    for (guint place = 0; place < table->order->len; place++) {
        guint32 row = g_array_index(table->order, guint32, place);
        gint64 depth = depth_column < 0 ? 0 : table_row(table, row)[depth_column].number;
        if (view->compares_latest && !is_latest(table, table_row(table, row), latest, FALSE))
            continue;
        while (side.levels->len <= depth)
            g_ptr_array_add(side.levels, g_array_new(FALSE, FALSE, sizeof(guint32)));
        g_array_append_val(side.levels->pdata[depth], row);
    }
    return side;
}

static char *key_of_row(const Table *table, const Cell *row, guint32 parent)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%u", parent);
    for (guint i = 0; i < table->column_count; i++) {
        if (column_is_text(&table->columns[i]) && table->columns[i].title)
            g_string_append_printf(key, "\n%s", row[i].text);
    }
    return g_string_free(key, FALSE);
}

static void pair_by_name(GArray *pairs, Side sides[2], guint32 depth)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        Side *side = &sides[run];
        const GArray *rows = depth < side->levels->len ? side->levels->pdata[depth] : NULL;
        for (guint i = 0; rows && i < rows->len; i++) {
            guint32 row = g_array_index(rows, guint32, i);
            const Cell *cells = table_row(side->table, row);
            RowPair new = {depth ? side->pairs[g_array_index(side->table->parents, guint32, row)]
                                 : ROW_NONE,
                           depth};
            char *key = key_of_row(side->table, cells, new.parent);
            guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
            place = place ? place : g_array_append_val(pairs, new)->len;
            g_hash_table_insert(places, key, GUINT_TO_POINTER(place));
            RowPair *pair = &g_array_index(pairs, RowPair, side->pairs[row] = place - 1);
            pair->rows[run] = pair->rows[run] ? pair->rows[run] : cells;
            pair->amounts[run] = cell_sum(pair->amounts[run], cells[side->measure].number);
        }
    }
}

typedef struct {
    guint counts[2];
    guint32 pairs[2];
} Namesakes;

/* The new pair of a match is left with no rows, and `moved` says where it went. */
static void pair_renumbered(GArray *pairs, guint first, const Side sides[2], const GRegex *numbers,
                            GHashTable *moved)
{
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint32 i = first; i < pairs->len; i++) {
        const RowPair *pair = &g_array_index(pairs, RowPair, i);
        int run = pair->rows[RUN_OLD] ? RUN_OLD : RUN_NEW;
        if (pair->rows[!run])
            continue;
        g_autofree char *key = key_of_row(sides[run].table, pair->rows[run], pair->parent);
        g_autofree char *unnumbered = g_regex_replace(numbers, key, -1, 0, "\\1#", 0, NULL);
        Namesakes *group = unnumbered ? g_hash_table_lookup(groups, unnumbered) : NULL;
        if (unnumbered && !group)
            g_hash_table_insert(groups, g_steal_pointer(&unnumbered), group = g_new0(Namesakes, 1));
        if (group) {
            group->counts[run]++;
            group->pairs[run] = i;
        }
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, groups);
    for (void *next; g_hash_table_iter_next(&all, NULL, &next);) {
        const Namesakes *group = next;
        if (group->counts[RUN_OLD] != 1 || group->counts[RUN_NEW] != 1)
            continue;
        RowPair *old = &g_array_index(pairs, RowPair, group->pairs[RUN_OLD]);
        RowPair *new = &g_array_index(pairs, RowPair, group->pairs[RUN_NEW]);
        old->rows[RUN_NEW] = g_steal_pointer(&new->rows[RUN_NEW]);
        old->amounts[RUN_NEW] = new->amounts[RUN_NEW];
        new->amounts[RUN_NEW] = 0;
        g_hash_table_insert(moved, GUINT_TO_POINTER(group->pairs[RUN_NEW]),
                            GUINT_TO_POINTER(group->pairs[RUN_OLD]));
    }
}

GArray *row_pairs_find(const View *view, const Table *const tables[2], const char *measure)
{
    Side sides[] = {side_make(view, tables[RUN_OLD], measure),
                    side_make(view, tables[RUN_NEW], measure)};
    g_autoptr(GRegex) numbers = g_regex_new(GENERATED_NUMBER, G_REGEX_RAW, 0, NULL);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(RowPair));
    for (guint32 depth = 0; depth < MAX(sides[RUN_OLD].levels->len, sides[RUN_NEW].levels->len);
         depth++) {
        guint first = pairs->len;
        g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
        pair_by_name(pairs, sides, depth);
        pair_renumbered(pairs, first, sides, numbers, moved);
        const GArray *rows =
            depth < sides[RUN_NEW].levels->len ? sides[RUN_NEW].levels->pdata[depth] : NULL;
        for (guint i = 0; rows && i < rows->len; i++) {
            guint32 *pair = &sides[RUN_NEW].pairs[g_array_index(rows, guint32, i)];
            void *target;
            if (g_hash_table_lookup_extended(moved, GUINT_TO_POINTER(*pair), NULL, &target))
                *pair = GPOINTER_TO_UINT(target);
        }
    }
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        g_ptr_array_unref(sides[run].levels);
        g_free(sides[run].pairs);
    }
    return pairs;
}
