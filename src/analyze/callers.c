/* The callers view: the call tree upside down. A row's numbers are those of the method at depth 0,
 * when it was called along the path down to that row. */
#include "analyze/tree.h"
#include "model/dense.h"

/* All the chains of all methods would be the tree's size times its depth. */
enum {
    DEPTH_FOR_ALL = 1,
    DEPTH_FOR_MATCHES = 64,
};

typedef struct {
    const ViewContext *context;
    const CallTree *calls;
    guint deepest;
    CallTree *callers;
    /* By node of `callers`: how many of the calls around the current one went that way too. Only
     * the outermost adds its total, so recursion is counted once. */
    GArray *open_calls;
    gboolean is_cut;
} Inversion;

static void visit(Inversion *inversion, guint32 id, gboolean entering)
{
    const TreeNode *nodes = inversion->calls->nodes;
    const TreeNode *call = &nodes[id];
    const Method *method = symbols_method(inversion->context->profile->symbols, call->method);
    if (!name_match_accepts(inversion->context->match, method->name))
        return;
    guint32 path = 0;
    for (guint64 depth = 0; id != 0 && depth <= inversion->deepest;
         depth++, id = nodes[id].parent) {
        path = call_tree_child(inversion->callers, path, nodes[id].method);
        guint32 *open_calls = dense_at(inversion->open_calls, guint32, path);
        if (!entering) {
            --*open_calls;
            continue;
        }
        TreeNode *row = &inversion->callers->nodes[path];
        row->calls += call->calls;
        row->self += call->self;
        row->total += (*open_calls)++ == 0 ? call->total : 0;
    }
    inversion->is_cut |= id != 0;
}

static void visit_depth_first(Inversion *inversion)
{
    const CallTree *calls = inversion->calls;
    g_autofree guint32 *first_child = g_new0(guint32, calls->count);
    g_autofree guint32 *next_sibling = g_new0(guint32, calls->count);
    for (guint32 id = 1; id < calls->count; id++) {
        next_sibling[id] = first_child[calls->nodes[id].parent];
        first_child[calls->nodes[id].parent] = id;
    }
    for (guint32 id = first_child[0]; id != 0;) {
        visit(inversion, id, TRUE);
        guint32 next = first_child[id];
        for (; next == 0 && id != 0; id = calls->nodes[id].parent) {
            visit(inversion, id, FALSE);
            next = next_sibling[id];
        }
        id = next;
    }
}

static void finish(void *state, Table *table)
{
    TreeAnalysis *analysis = state;
    tree_analysis_choose(analysis, table);
    const ViewContext *context = &analysis->context;
    guint usual_depth = context->match ? DEPTH_FOR_MATCHES : DEPTH_FOR_ALL;
    g_autoptr(CallTree) callers = call_tree_new();
    g_autoptr(GArray) open_calls = dense_new(guint32);
    Inversion inversion = {
        context, analysis->tree, context->depth == DEPTH_DEFAULT ? usual_depth : context->depth,
        callers, open_calls,     FALSE};
    visit_depth_first(&inversion);
    if (inversion.is_cut && context->depth == DEPTH_DEFAULT)
        profile_remark(context->profile, REMARK_NOTE, TOPIC_ALL,
                       "Callers are followed to depth %u; %s follows them further.", usual_depth,
                       context->match ? "--depth" : "-m or --depth");
    call_tree_fill_table(callers, context->profile->symbols, DEPTH_DEFAULT, table);
    table->title = "Methods, each above its callers";
    table->sort_column = table->share_column = context->match ? TREE_TOTAL : TREE_SELF;
    tree_analysis_free(analysis);
}

const View callers_view = {
    .name = "callers",
    .help = "who calls each method; with -m, the whole chains",
    .needs = TREE_EVENTS,
    .batches = TREE_BATCHES,
    .columns = tree_all_columns,
    .column_count = TREE_ALL_COLUMNS,
    .applies_match = TRUE,
    .compared_by = {"self_ns", "self", "self_bytes"},
    .is_inverted = TRUE,
    .start = tree_analysis_start,
    .consume = tree_analysis_consume,
    .finish = finish,
};
