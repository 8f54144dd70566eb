#include "analyze/page/neighbours.h"

#include "analyze/calls/recursion.h"
#include "base/dense.h"

enum {
    METHOD,
    ASSEMBLY,
    SELF,
    TOTAL,
    CALLEE_TOTAL,
    CALLS,
    THREAD,
    COLUMNS
};

/* In a caller's row, `total` is a part of the called method's, and `callee_total` of the caller's.
 */
static const Column columns[COLUMNS] = {
    [METHOD] = {"method", "Method", COLUMN_NAME},
    [ASSEMBLY] = {"assembly", NULL, COLUMN_TEXT},
    [SELF] = {"self", NULL, COLUMN_COUNT},
    [TOTAL] = {"total", NULL, COLUMN_COUNT},
    [CALLEE_TOTAL] = {"callee_total", NULL, COLUMN_COUNT},
    [CALLS] = {"calls", NULL, COLUMN_COUNT},
    [THREAD] = {"thread", NULL, COLUMN_ID},
};

/* Methods, and under each its direct callers. */
typedef struct {
    CallTree *pairs;
    GArray *callee_totals; /* gint64, by node */
} Sums;

typedef struct {
    ThreadId thread;
    gint64 whole;
    Sums sums;
} ThreadSums;

static Sums sums_make(void)
{
    return (Sums){call_tree_new(), dense_new(gint64)};
}

static void sums_clear(Sums *sums)
{
    call_tree_free(sums->pairs);
    g_array_unref(sums->callee_totals);
}

static void add_amounts(Sums *sums, guint32 id, const TreeNode *from, TotalParts parts)
{
    TreeNode *sum = &sums->pairs->nodes[id];
    sum->calls += from->calls;
    sum->self += from->self;
    sum->total += parts.for_own_method;
    *dense_at(sums->callee_totals, gint64, id) += parts.for_parent_method;
}

static ThreadSums add_up_thread(const CallTree *tree, const TotalParts *parts, guint32 thread)
{
    const TreeNode *nodes = tree->nodes;
    ThreadSums own = {nodes[thread].method, .sums = sums_make()};
    for (guint32 id = nodes[thread].first_child; id != 0;) {
        const TreeNode *call = &nodes[id];
        guint32 method = call_tree_child(own.sums.pairs, 0, call->method);
        add_amounts(&own.sums, method, call, (TotalParts){parts[id].for_own_method});
        if (call->parent != thread)
            add_amounts(&own.sums,
                        call_tree_child(own.sums.pairs, method, nodes[call->parent].method), call,
                        parts[id]);
        own.whole += call->self;
        guint32 next = call->first_child;
        for (; next == 0 && id != thread; id = nodes[id].parent)
            next = nodes[id].next_sibling;
        id = next;
    }
    return own;
}

static void merge(Sums *all, const Sums *part)
{
    g_autofree guint32 *places = g_new0(guint32, part->pairs->count);
    for (guint32 id = 1; id < part->pairs->count; id++) {
        const TreeNode *node = &part->pairs->nodes[id];
        places[id] = call_tree_child(all->pairs, places[node->parent], node->method);
        add_amounts(all, places[id], node,
                    (TotalParts){node->total, g_array_index(part->callee_totals, gint64, id)});
    }
}

static void add_rows(Table *table, const Symbols *symbols, const Sums *sums, gint64 thread)
{
    guint32 first = table_row_count(table);
    for (guint32 id = 1; id < sums->pairs->count; id++) {
        const TreeNode *node = &sums->pairs->nodes[id];
        Cell row[COLUMNS] = {
            [METHOD].text = symbols_method(symbols, node->method)->name,
            [ASSEMBLY].text = symbols_method(symbols, node->method)->assembly,
            [SELF].number = node->self,
            [TOTAL].number = node->total,
            [CALLEE_TOTAL].number = g_array_index(sums->callee_totals, gint64, id),
            [CALLS].number = node->calls,
            [THREAD].number = thread,
        };
        table_add_row(table, node->parent ? first + node->parent - 1 : ROW_NONE, row);
    }
}

static void clear_thread(void *thread)
{
    sums_clear(&((ThreadSums *)thread)->sums);
}

/* Returns a ThreadSums for each thread. */
static GArray *add_up_threads(const FlameSource *source)
{
    const CallTree *tree = source->tree;
    g_autofree TotalParts *parts = recursion_split_totals(tree, source->symbols);
    GArray *threads = dense_new(ThreadSums);
    g_array_set_clear_func(threads, clear_thread);
    for (guint32 id = tree->nodes[0].first_child; id != 0; id = tree->nodes[id].next_sibling) {
        ThreadSums own = add_up_thread(tree, parts, id);
        g_array_append_val(threads, own);
    }
    return threads;
}

static int busiest_first(const void *a, const void *b)
{
    gint64 left = ((const ThreadSums *)a)->whole;
    gint64 right = ((const ThreadSums *)b)->whole;
    return (left < right) - (left > right);
}

Table *neighbours_table(const FlameSource *source, guint most_thread_rows)
{
    g_autoptr(GArray) threads = add_up_threads(source);
    g_array_sort(threads, busiest_first);
    Sums all = sums_make();
    for (guint i = 0; i < threads->len; i++)
        merge(&all, &g_array_index(threads, ThreadSums, i).sums);
    Table *table = table_new(columns, COLUMNS);
    table->view = "callers";
    add_rows(table, source->symbols, &all, CELL_NULL);
    sums_clear(&all);
    guint most_rows = table_row_count(table) + most_thread_rows;
    for (guint i = 0; threads->len > 1 && i < threads->len && table_row_count(table) < most_rows;
         i++) {
        const ThreadSums *own = &g_array_index(threads, ThreadSums, i);
        add_rows(table, source->symbols, &own->sums, own->thread);
    }
    return table;
}

enum {
    CHANGED_METHOD,
    OLD_TOTAL,
    NEW_TOTAL,
    OLD_SELF,
    NEW_SELF,
    CHANGE_COLUMNS
};

static const Column change_columns[CHANGE_COLUMNS] = {
    [CHANGED_METHOD] = {"method", "Method", COLUMN_NAME},
    [OLD_TOTAL] = {"old_total", NULL, COLUMN_COUNT},
    [NEW_TOTAL] = {"total", NULL, COLUMN_COUNT},
    [OLD_SELF] = {"old_self", NULL, COLUMN_COUNT},
    [NEW_SELF] = {"self", NULL, COLUMN_COUNT},
};

Table *neighbours_changes_table(const FlameSource *source)
{
    g_autoptr(GArray) runs = add_up_threads(source);
    Table *table = table_new(change_columns, CHANGE_COLUMNS);
    table->view = "methods";
    g_autofree guint32 *rows = g_new0(guint32, symbols_method_count(source->symbols));
    for (guint i = 0; i < runs->len; i++) {
        const ThreadSums *run = &g_array_index(runs, ThreadSums, i);
        const TreeNode *nodes = run->sums.pairs->nodes;
        gboolean is_old = run->thread == 0;
        for (guint32 id = nodes[0].first_child; id != 0; id = nodes[id].next_sibling) {
            MethodId method = nodes[id].method;
            Cell empty[CHANGE_COLUMNS] = {{.text = symbols_method(source->symbols, method)->name}};
            if (!rows[method])
                rows[method] = table_add_row(table, ROW_NONE, empty) + 1;
            Cell *row = table_row(table, rows[method] - 1);
            row[is_old ? OLD_TOTAL : NEW_TOTAL].number = nodes[id].total;
            row[is_old ? OLD_SELF : NEW_SELF].number = nodes[id].self;
        }
    }
    return table;
}
