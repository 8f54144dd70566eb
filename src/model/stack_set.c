#include "model/stack_set.h"

#include "model/table.h"

void stack_set_free(StackSet *set)
{
    g_array_unref(set->nodes);
    g_array_unref(set->frames);
    g_ptr_array_unref(set->threads);
    g_free(set);
}

guint32 stack_set_walk(const StackSet *set, guint32 node, GArray *frames)
{
    const StackNode *nodes = stack_set_node(set, 0);
    guint depth = 0;
    for (; nodes[node].parent != NODE_NONE; node = nodes[node].parent) {
        if (depth == frames->len)
            g_array_set_size(frames, 2 * depth + 16);
        g_array_index(frames, guint32, depth++) = nodes[node].frame;
    }
    g_array_set_size(frames, depth);
    return nodes[node].frame;
}

gint64 stack_set_total(const StackSet *set)
{
    gint64 total = 0;
    for (guint32 node = 0; node < set->nodes->len; node++)
        total = cell_sum(total, stack_set_node(set, node)->amounts[set->weight]);
    return total;
}
