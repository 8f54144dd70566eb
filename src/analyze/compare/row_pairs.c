#include "analyze/compare/row_pairs.h"

#include <string.h>

/* <Main>b__3_0, <>c__DisplayClass5_0, <Load>d__12, <Main>c__AnonStorey1A, <>m__B,
 * <Run>g__Local|3_0,
 * <>__AnonType2, lambda_method7; and the JVM's lambda$main$0 and Outer$1. */
#define GENERATED_NUMBER                                                                       \
    "(>[b-fmosu]__(?:AnonStorey|Iterator|async|DisplayClass|AnonymousType)?|<>__AnonType|\\||" \
    "lambda_method|\\$)"                                                                       \
    "[0-9A-F][0-9A-F_]*+(?![G-Za-z])"

/* One run's table, ready to be paired. */
typedef struct {
    const Table *table;
    guint measure;
    GPtrArray *levels;   /* by depth: GArray of the rows that count */
    guint32 *pairs;      /* by row */
    gboolean *is_chosen; /* by row */
    /* Columns, or -1. */
    int events;
    int less_events;
    int inexact;
    gboolean is_each_row_an_event;
} Side;

static void *process_key(const Table *table, const Cell *row)
{
    int pid = table_find_column(table, "pid");
    return GINT_TO_POINTER(pid < 0 ? 0 : (int)row[pid].number);
}

/* `latest` maps each process to the highest number in the table's group column. */
static gboolean is_latest(const Table *table, const Cell *row, GHashTable *latest)
{
    gsize highest = GPOINTER_TO_SIZE(g_hash_table_lookup(latest, process_key(table, row)));
    return row[table->group_column].number >= (gint64)highest;
}

static GHashTable *find_latest(const Table *table)
{
    GHashTable *latest = g_hash_table_new(NULL, NULL);
    for (guint32 i = 0; i < table_row_count(table); i++) {
        const Cell *row = table_row(table, i);
        if (is_latest(table, row, latest))
            g_hash_table_insert(latest, process_key(table, row),
                                GSIZE_TO_POINTER((gsize)row[table->group_column].number));
    }
    return latest;
}

static int find_optional_column(const Table *table, const char *key)
{
    return key ? table_find_column(table, key) : -1;
}

static Side side_make(const Table *table, const Pairing *pairing)
{
    Side side = {
        .table = table,
        .measure = (guint)table_find_column(table, pairing->measure),
        .levels = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .pairs = g_new(guint32, table_row_count(table)),
        .is_chosen = g_new0(gboolean, table_row_count(table)),
        .events = find_optional_column(table, pairing->events.key),
        .less_events = find_optional_column(table, pairing->events.less_key),
        .inexact = table_find_column(table, "inexact"),
        .is_each_row_an_event = pairing->events.is_row_count,
    };
    /* A snapshot is a state and not a flow, so snapshots do not add up. */
    g_autoptr(GHashTable) latest = pairing->takes_only_latest ? find_latest(table) : NULL;
    int depth_column = table_find_column(table, "depth");
    for (guint place = 0; place < table->order->len; place++)
        side.is_chosen[g_array_index(table->order, guint32, place)] = TRUE;
    for (guint32 row = 0; row < table_row_count(table); row++) {
        gint64 depth = depth_column < 0 ? 0 : table_row(table, row)[depth_column].number;
        if (latest && !is_latest(table, table_row(table, row), latest))
            continue;
        while (side.levels->len <= depth)
            g_ptr_array_add(side.levels, g_array_new(FALSE, FALSE, sizeof(guint32)));
        g_array_append_val(side.levels->pdata[depth], row);
    }
    return side;
}

static guint32 parent_pair(const Side *side, guint32 row)
{
    guint32 parent = g_array_index(side->table->parents, guint32, row);
    return parent == ROW_NONE ? ROW_NONE : side->pairs[parent];
}

/* Makes a key for each of the side's rows at `depth`, from its parent's pair and its label. */
static GPtrArray *keys_of_level(const Side *side, guint32 depth)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    const GArray *rows = depth < side->levels->len ? side->levels->pdata[depth] : NULL;
    for (guint i = 0; rows && i < rows->len; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        g_autofree char *label = table_row_label(side->table, table_row(side->table, row));
        g_ptr_array_add(keys, g_strdup_printf("%u\n%s", parent_pair(side, row), label));
    }
    return keys;
}

/* Orders two names of one family. The longer number is the higher, in decimal or hexadecimal. */
static int compare_numbered(const void *a, const void *b)
{
    static const char digits[] = "0123456789ABCDEF";
    const char *left = *(const char *const *)a;
    const char *right = *(const char *const *)b;
    for (; *left && *left == *right; left++)
        right++;
    int longer = (int)strspn(left, digits) - (int)strspn(right, digits);
    return longer ? longer : *left - *right;
}

/* Returns a map from a key without its numbers to a GPtrArray of the different keys that have them.
 */
static GHashTable *find_families(const GPtrArray *keys, const GRegex *numbers)
{
    GHashTable *families =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < keys->len; i++) {
        char *key = keys->pdata[i];
        if (!g_regex_match(numbers, key, 0, NULL) || !g_hash_table_add(seen, key))
            continue;
        g_autofree char *unnumbered = g_regex_replace(numbers, key, -1, 0, "\\1#", 0, NULL);
        GPtrArray *family = g_hash_table_lookup(families, unnumbered);
        if (!family)
            g_hash_table_insert(families, g_steal_pointer(&unnumbered), family = g_ptr_array_new());
        g_ptr_array_add(family, key);
    }
    return families;
}

static void add_all(GHashTable *set, const GPtrArray *keys)
{
    for (guint i = 0; i < keys->len; i++)
        g_hash_table_add(set, keys->pdata[i]);
}

/* Returns a map from keys of the new run to those that they had in the old. Adds the keys of
 * families that cannot be paired to `unsettled`. */
static GHashTable *find_old_keys(GPtrArray *const keys[2], const GRegex *numbers,
                                 GHashTable *unsettled)
{
    GHashTable *old_keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) old_families = find_families(keys[RUN_OLD], numbers);
    g_autoptr(GHashTable) new_families = find_families(keys[RUN_NEW], numbers);
    GHashTableIter all;
    g_hash_table_iter_init(&all, new_families);
    for (void *unnumbered, *family; g_hash_table_iter_next(&all, &unnumbered, &family);) {
        GPtrArray *old = g_hash_table_lookup(old_families, unnumbered);
        GPtrArray *new = family;
        if (!old)
            continue;
        if (old->len != new->len) {
            add_all(unsettled, new);
            continue;
        }
        g_ptr_array_sort(old, compare_numbered);
        g_ptr_array_sort(new, compare_numbered);
        for (guint i = 0; i < new->len; i++) {
            if (!g_str_equal(new->pdata[i], old->pdata[i]))
                g_hash_table_insert(old_keys, new->pdata[i], old->pdata[i]);
        }
    }
    return old_keys;
}

static gint64 count_in(const Cell *row, int column)
{
    return column < 0 ? 0 : MAX(row[column].number, 0);
}

static void add_to_pair(RowPair *pair, int run, const Side *side, const Cell *row)
{
    Growth *growth = &pair->growth;
    pair->rows[run] = pair->rows[run] ? pair->rows[run] : row;
    growth->amounts[run] = column_add(&side->table->columns[side->measure], growth->amounts[run],
                                      row[side->measure].number);
    gint64 events = count_in(row, side->events) - count_in(row, side->less_events);
    growth->events[run] = cell_sum(growth->events[run], side->is_each_row_an_event ? 1 : events);
    pair->is_inexact |= side->inexact >= 0 && *row[side->inexact].text;
}

static void pair_level(GArray *pairs, Side sides[2], guint32 depth, const GRegex *numbers)
{
    GPtrArray *keys[] = {keys_of_level(&sides[RUN_OLD], depth),
                         keys_of_level(&sides[RUN_NEW], depth)};
    g_autoptr(GHashTable) unsettled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) old_keys = find_old_keys(keys, numbers, unsettled);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        Side *side = &sides[run];
        for (guint i = 0; i < keys[run]->len; i++) {
            guint32 row = g_array_index((GArray *)side->levels->pdata[depth], guint32, i);
            const Cell *cells = table_row(side->table, row);
            char *old_key =
                run == RUN_NEW ? g_hash_table_lookup(old_keys, keys[run]->pdata[i]) : NULL;
            char *key = old_key ? old_key : keys[run]->pdata[i];
            RowPair new = {parent_pair(side, row), depth};
            guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
            place = place ? place : g_array_append_val(pairs, new)->len;
            g_hash_table_insert(places, key, GUINT_TO_POINTER(place));
            RowPair *pair = &g_array_index(pairs, RowPair, side->pairs[row] = place - 1);
            add_to_pair(pair, run, side, cells);
            pair->is_chosen |= side->is_chosen[row];
            pair->is_renamed |= old_key != NULL;
            pair->may_be_renumbered |= g_hash_table_contains(unsettled, key);
        }
    }
    g_ptr_array_unref(keys[RUN_OLD]);
    g_ptr_array_unref(keys[RUN_NEW]);
}

/* The "[libc.so.6]" of "memset [libc.so.6]"; NULL if the row is not of a native function. */
static const char *library_of(const Table *table, const Cell *row)
{
    const char *name = row[table_name_column(table)].text;
    const char *bracket = g_str_has_suffix(name, "]") ? g_strrstr(name, " [") : NULL;
    return bracket ? bracket + 1 : NULL;
}

static GHashTable *find_libraries(const Table *table, gboolean with_names)
{
    GHashTable *libraries = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint32 i = 0; i < table_row_count(table); i++) {
        const Cell *row = table_row(table, i);
        const char *library = library_of(table, row);
        if (library &&
            with_names != g_str_has_prefix(row[table_name_column(table)].text, "(no symbol) "))
            g_hash_table_add(libraries, (void *)library);
    }
    return libraries;
}

/* Native code is named from the library on disk. After an upgrade the older run has one nameless
 * row for a library where the newer has its functions, which are not new for that. */
static void mark_unnamed_libraries(GArray *pairs, const Table *const tables[2])
{
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        g_autoptr(GHashTable) nameless = find_libraries(tables[run], FALSE);
        g_autoptr(GHashTable) named = find_libraries(tables[run], TRUE);
        g_autoptr(GHashTable) named_in_other = find_libraries(tables[!run], TRUE);
        for (guint i = 0; i < pairs->len; i++) {
            RowPair *pair = &g_array_index(pairs, RowPair, i);
            int shown = pair->rows[run] ? run : !run;
            const char *library = library_of(tables[shown], pair->rows[shown]);
            pair->is_inexact |= library && g_hash_table_contains(nameless, library) &&
                                !g_hash_table_contains(named, library) &&
                                g_hash_table_contains(named_in_other, library);
        }
    }
}

GArray *row_pairs_find(const Table *const tables[2], const Pairing *pairing)
{
    Side sides[] = {side_make(tables[RUN_OLD], pairing), side_make(tables[RUN_NEW], pairing)};
    g_autoptr(GRegex) numbers = g_regex_new(GENERATED_NUMBER, G_REGEX_RAW, 0, NULL);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(RowPair));
    for (guint32 depth = 0; depth < MAX(sides[RUN_OLD].levels->len, sides[RUN_NEW].levels->len);
         depth++)
        pair_level(pairs, sides, depth, numbers);
    if (pairing->has_native_code)
        mark_unnamed_libraries(pairs, tables);
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        g_ptr_array_unref(sides[run].levels);
        g_free(sides[run].pairs);
        g_free(sides[run].is_chosen);
    }
    return pairs;
}
