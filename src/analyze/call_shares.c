#include "analyze/call_shares.h"

#include "analyze/view.h"

struct CallShares {
    Profile *profile;
    Table *table;
    void *view_state; /* NULL once the table is filled */
};

typedef struct {
    gint64 due_ns;
    gint64 given_ns;
    double all_paths_ns;
    double paths_so_far_ns;
} MethodShare;

CallShares *call_shares_new(Profile *profile)
{
    CallShares *shares = g_new(CallShares, 1);
    *shares = (CallShares){profile, table_new(calls_view.columns, calls_view.column_count)};
    shares->view_state = calls_view.start(&(ViewContext){profile, .table = shares->table});
    return shares;
}

static void fill_table(CallShares *shares)
{
    if (shares->view_state)
        calls_view.finish(g_steal_pointer(&shares->view_state), shares->table);
}

void call_shares_free(CallShares *shares)
{
    fill_table(shares);
    table_free(shares->table);
    g_free(shares);
}

void call_shares_add(CallShares *shares, Batch *batch)
{
    calls_view.consume(shares->view_state, batch);
}

/* The view's rows are in the order of the methods' numbers. */
static void find_dues(const CallShares *shares, MethodShare *methods)
{
    const Table *table = shares->table;
    const Symbols *symbols = shares->profile->symbols;
    guint name = table_name_column(table);
    int assembly = table_find_column(table, "assembly");
    int self = table_find_column(table, "self_ns");
    guint32 next = 0;
    for (MethodId id = 0; id < symbols_method_count(symbols) && next < table_row_count(table);
         id++) {
        const Cell *row = table_row(table, next);
        const Method *method = symbols_method(symbols, id);
        if (row[name].text != method->name || row[assembly].text != method->assembly)
            continue;
        methods[id].due_ns = MAX(row[self].number, 0);
        next++;
    }
}

void call_shares_settle(CallShares *shares, CallTree *tree)
{
    fill_table(shares);
    g_autofree MethodShare *methods =
        g_new0(MethodShare, symbols_method_count(shares->profile->symbols));
    find_dues(shares, methods);
    TreeNode *end = tree->nodes + tree->count;
    for (const TreeNode *node = tree->nodes; node < end; node++) {
        if (node->parent != 0 && node->self > 0)
            methods[node->method].all_paths_ns += (double)node->self;
    }
    for (TreeNode *node = tree->nodes; node < end; node++) {
        if (node->parent == 0 || node->self <= 0)
            continue;
        MethodShare *method = &methods[node->method];
        method->paths_so_far_ns += (double)node->self;
        /* Rounding the running sum loses nothing. */
        gint64 given_ns =
            whole_amount(method->paths_so_far_ns / method->all_paths_ns * (double)method->due_ns);
        node->self = given_ns - method->given_ns;
        method->given_ns = given_ns;
    }
}
