#include "analyze/calls/recursion.h"

#include "base/dense.h"

typedef struct {
    guint32 node;
    guint32 outer; /* what `innermost` had for its method before it */
} OpenCall;

typedef struct {
    const CallTree *tree;
    TotalParts *parts;
    GArray *path;       /* OpenCall, outermost first */
    guint32 *innermost; /* by method: one more than its last place in `path`, or 0 */
} Walk;

static void enter(Walk *walk, guint32 id)
{
    const TreeNode *node = &walk->tree->nodes[id];
    guint32 outer = walk->innermost[node->method];
    walk->parts[id] = (TotalParts){node->total, node->total};
    walk->innermost[node->method] = g_array_append_val(walk->path, ((OpenCall){id, outer}))->len;
    if (!outer)
        return;
    const OpenCall *around = &g_array_index(walk->path, OpenCall, outer - 1);
    walk->parts[around[0].node].for_own_method -= node->total;
    walk->parts[around[1].node].for_parent_method -= node->total;
}

static void leave(Walk *walk)
{
    OpenCall call = g_array_index(walk->path, OpenCall, walk->path->len - 1);
    walk->innermost[walk->tree->nodes[call.node].method] = call.outer;
    g_array_set_size(walk->path, walk->path->len - 1);
}

TotalParts *recursion_split_totals(const CallTree *tree, const Symbols *symbols)
{
    g_autoptr(GArray) path = dense_new(OpenCall);
    g_autofree guint32 *innermost = g_new0(guint32, symbols_method_count(symbols));
    Walk walk = {.tree = tree,
                 .parts = g_new0(TotalParts, tree->count),
                 .path = path,
                 .innermost = innermost};
    const TreeNode *nodes = tree->nodes;
    for (guint32 id = nodes[0].first_child; id != 0;) {
        if (call_tree_is_frame(tree, id))
            enter(&walk, id);
        guint32 next = nodes[id].first_child;
        for (; next == 0 && id != 0; id = nodes[id].parent) {
            if (call_tree_is_frame(tree, id))
                leave(&walk);
            next = nodes[id].next_sibling;
        }
        id = next;
    }
    return walk.parts;
}
