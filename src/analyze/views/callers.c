/* The callers view: the call tree upside down. A row's numbers are those of the method at depth 0,
 * when its innermost call came along the path down to that row. */
#include "analyze/calls/recursion.h"
#include "analyze/views/tree.h"

/* The default depth is limited, since all the chains of all methods would be the tree's size times
 * its depth. */
enum {
    DEPTH_FOR_ALL = 1,
    DEPTH_FOR_MATCHES = 64,
};

/* Returns whether the chain of callers goes on beyond `deepest`. */
static gboolean add_chain(CallTree *callers, const TreeNode *nodes, guint32 id, gint64 total,
                          guint deepest)
{
    const TreeNode *call = &nodes[id];
    guint32 path = 0;
    for (guint64 depth = 0; id != 0 && depth <= deepest; depth++, id = nodes[id].parent) {
        path = call_tree_child(callers, path, nodes[id].method);
        TreeNode *row = &callers->nodes[path];
        row->calls += call->calls;
        row->self += call->self;
        row->total += total;
    }
    return id != 0;
}

/* Returns whether any chain is longer than `deepest`. */
static gboolean invert(const ViewContext *context, const CallTree *tree, guint deepest,
                       Table *table)
{
    const Symbols *symbols = context->profile->symbols;
    g_autoptr(CallTree) callers = call_tree_new();
    g_autofree TotalParts *parts = recursion_split_totals(tree, symbols);
    gboolean is_cut = FALSE;
    for (guint32 id = 1; id < tree->count; id++) {
        if (name_match_accepts(context->match,
                               symbols_method(symbols, tree->nodes[id].method)->name))
            is_cut |= add_chain(callers, tree->nodes, id, parts[id].for_own_method, deepest);
    }
    call_tree_fill_table(callers, symbols, DEPTH_DEFAULT, table);
    return is_cut;
}

static void finish(void *state, Table *table)
{
    TreeAnalysis *analysis = state;
    tree_analysis_choose(analysis, table);
    const ViewContext *context = &analysis->context;
    guint usual_depth = context->match ? DEPTH_FOR_MATCHES : DEPTH_FOR_ALL;
    gboolean is_usual = context->depth == DEPTH_DEFAULT;
    if (invert(context, analysis->tree, is_usual ? usual_depth : context->depth, table) && is_usual)
        profile_remark(context->profile, REMARK_NOTE, TOPIC_ALL,
                       "Callers are followed to depth %u; %s follows them further.", usual_depth,
                       context->match ? "--depth" : "-m or --depth");
    table->title = "Methods, each above its callers";
    table->sort_column = table->share_column = context->match ? TREE_TOTAL : TREE_SELF;
    tree_analysis_free(analysis);
}

const View callers_view = {
    .name = "callers",
    .help = "who calls each method; with -m, the whole chains",
    .is_tree = TRUE,
    .columns = tree_all_columns,
    .column_count = TREE_ALL_COLUMNS,
    .applies_match = TRUE,
    .compared_by = {"self_ns", "self", "self_bytes"},
    .is_inverted = TRUE,
    .start = tree_analysis_start,
    .consume = tree_analysis_consume,
    .finish = finish,
};
