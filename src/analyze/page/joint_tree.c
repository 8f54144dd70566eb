#include "analyze/page/joint_tree.h"

#include "analyze/compare/row_pairs.h"

static const Column columns[] = {{"method", "Method", COLUMN_NAME}, {"count", NULL, COLUMN_COUNT}};

static Table *list_methods(const FlameSource *run)
{
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autofree gboolean *is_listed = g_new0(gboolean, symbols_method_count(run->symbols));
    for (guint32 id = 1; id < run->tree->count; id++) {
        MethodId method = run->tree->nodes[id].method;
        if (!call_tree_is_frame(run->tree, id) || is_listed[method])
            continue;
        is_listed[method] = TRUE;
        Cell row[G_N_ELEMENTS(columns)] = {{.text = symbols_method(run->symbols, method)->name}};
        table_add_row(table, ROW_NONE, row);
    }
    return table;
}

/* Returns a map from the names in both runs, which are interned apart, to methods of `symbols`. */
static GHashTable *pair_names(const FlameSource runs[2], Symbols *symbols)
{
    g_autoptr(Table) old = list_methods(&runs[RUN_OLD]);
    g_autoptr(Table) new = list_methods(&runs[RUN_NEW]);
    g_autoptr(GArray) pairs =
        row_pairs_find((const Table *[]){old, new}, &(Pairing){.measure = "count"});
    GHashTable *methods = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pairs->len; i++) {
        const Cell *const *rows = g_array_index(pairs, RowPair, i).rows;
        const char *name = rows[rows[RUN_NEW] ? RUN_NEW : RUN_OLD]->text;
        MethodId id = symbols_add_method(symbols, (Method){symbols_text(symbols, name, -1), ""});
        for (int run = RUN_OLD; run <= RUN_NEW; run++) {
            if (rows[run])
                g_hash_table_insert(methods, (void *)rows[run]->text, GUINT_TO_POINTER(id));
        }
    }
    return methods;
}

/* A path gets what it adds to its method's rounded sum, which is then the one that `diff` has. */
static gint64 scale_self(gint64 self, double scale, gint64 *method_sum)
{
    gint64 before = whole_amount(scale * (double)*method_sum);
    *method_sum += self;
    return scale == 1 ? self : whole_amount(scale * (double)*method_sum) - before;
}

static void graft(CallTree *joint, const FlameSource *run, double scale, GHashTable *methods)
{
    g_autofree gint64 *sums = g_new0(gint64, symbols_method_count(run->symbols));
    g_autofree guint32 *places = g_new(guint32, run->tree->count);
    for (guint32 id = 1; id < run->tree->count; id++) {
        const TreeNode *node = &run->tree->nodes[id];
        places[id] = joint->base;
        if (!call_tree_is_frame(run->tree, id))
            continue;
        void *method =
            g_hash_table_lookup(methods, symbols_method(run->symbols, node->method)->name);
        places[id] = call_tree_child(joint, places[node->parent], GPOINTER_TO_UINT(method));
        TreeNode *sum = &joint->nodes[places[id]];
        sum->calls += node->calls;
        sum->self += scale_self(node->self, scale, &sums[node->method]);
    }
}

static void add_up_totals(CallTree *tree)
{
    for (TreeNode *node = tree->nodes + tree->count - 1; node > tree->nodes; node--) {
        node->total += node->self;
        tree->nodes[node->parent].total += node->total;
    }
}

CallTree *joint_tree_new(const FlameSource runs[2], double old_scale, Symbols *symbols,
                         guint32 *first_new)
{
    g_autoptr(GHashTable) methods = pair_names(runs, symbols);
    CallTree *joint = call_tree_new();
    for (guint run = RUN_OLD; run <= RUN_NEW; run++) {
        *first_new = joint->count;
        call_tree_choose_thread(joint, run);
        graft(joint, &runs[run], run == RUN_OLD ? old_scale : 1, methods);
    }
    add_up_totals(joint);
    return joint;
}
