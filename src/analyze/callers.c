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
    GArray *open_paths; /* by depth: the last node of `callers` that the call there went to */
    guint depth;
    gboolean is_cut;
} Inversion;

static void enter(Inversion *inversion, guint32 id)
{
    const TreeNode *nodes = inversion->calls->nodes;
    const TreeNode *call = &nodes[id];
    const ViewContext *context = inversion->context;
    guint32 path = 0;
    if (call_tree_is_frame(inversion->calls, id) &&
        (!context->match ||
         name_match_accepts(context->match,
                            symbols_method(context->profile->symbols, call->method)->name))) {
        for (guint64 depth = 0;
             call_tree_is_frame(inversion->calls, id) && depth <= inversion->deepest;
             depth++, id = nodes[id].parent) {
            path = call_tree_child(inversion->callers, path, nodes[id].method);
            TreeNode *row = &inversion->callers->nodes[path];
            row->calls += call->calls;
            row->self += call->self;
            row->total +=
                (*dense_at(inversion->open_calls, guint32, path))++ == 0 ? call->total : 0;
        }
        inversion->is_cut |= call_tree_is_frame(inversion->calls, id);
    }
    *dense_at(inversion->open_paths, guint32, inversion->depth) = path;
    inversion->depth++;
}

static void leave(Inversion *inversion)
{
    guint32 path = g_array_index(inversion->open_paths, guint32, --inversion->depth);
    for (; path != 0; path = inversion->callers->nodes[path].parent)
        g_array_index(inversion->open_calls, guint32, path)--;
}

static void visit_depth_first(Inversion *inversion)
{
    const TreeNode *nodes = inversion->calls->nodes;
    for (guint32 id = nodes[0].first_child; id != 0;) {
        enter(inversion, id);
        guint32 next = nodes[id].first_child;
        for (; next == 0 && id != 0; id = nodes[id].parent) {
            leave(inversion);
            next = nodes[id].next_sibling;
        }
        id = next;
    }
}

/* Returns whether any chain is longer than `deepest`. */
static gboolean invert(const ViewContext *context, const CallTree *tree, guint deepest,
                       Table *table)
{
    g_autoptr(CallTree) callers = call_tree_new();
    g_autoptr(GArray) open_calls = dense_new(guint32);
    g_autoptr(GArray) open_paths = dense_new(guint32);
    Inversion inversion = {context, tree, deepest, callers, open_calls, open_paths};
    visit_depth_first(&inversion);
    call_tree_fill_table(callers, context->profile->symbols, DEPTH_DEFAULT, table);
    return inversion.is_cut;
}

void callers_fill_table(const CallTree *tree, Profile *profile, Table *table)
{
    invert(&(ViewContext){profile}, tree, DEPTH_FOR_ALL, table);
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
