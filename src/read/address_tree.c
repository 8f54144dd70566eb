#include "read/address_tree.h"

static int compare_starts(const void *a, const void *b, void *unused)
{
    (void)unused;
    return (*(const guint64 *)a > *(const guint64 *)b) -
           (*(const guint64 *)a < *(const guint64 *)b);
}

GTree *address_tree_new(void)
{
    return g_tree_new_full(compare_starts, NULL, g_free, NULL);
}

void address_tree_put(GTree *tree, const void *range, gsize struct_size)
{
    void *copy = g_memdup2(range, struct_size);
    g_tree_replace(tree, copy, copy);
}

const void *address_tree_find(GTree *tree, guint64 address)
{
    GTreeNode *after = g_tree_upper_bound(tree, &address);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(tree);
    const guint64 *range = node ? g_tree_node_value(node) : NULL;
    return range && address - range[0] < range[1] ? range : NULL;
}
