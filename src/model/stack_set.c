#include "model/stack_set.h"

#include "base/error.h"
#include "model/table.h"

#include <string.h>

enum {
    UNQUESTIONED_SIZE = 256 << 20,
    LARGEST_MEAN_STACK = 32 << 10,
};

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

gboolean stack_set_check_size(const StackSet *set, gboolean repeats_names, GError **error)
{
    g_autofree guint64 *sizes = g_new0(guint64, set->nodes->len + 1);
    double size = 0;
    double stacks = 0;
    for (guint32 id = 0; id < set->nodes->len; id++) {
        const StackNode *node = stack_set_node(set, id);
        if (node->parent == NODE_NONE)
            continue;
        const char *name = g_array_index(set->frames, StackFrame, node->frame).name;
        sizes[id] = sizes[node->parent] + (repeats_names ? strlen(name) + 1 : sizeof node->frame);
        /* pprof also has the stacks that were counted and took no time. */
        if (node->amounts[set->weight] || (!repeats_names && node->amounts[AMOUNT_COUNT])) {
            size += (double)sizes[id];
            stacks++;
        }
    }
    return size <= UNQUESTIONED_SIZE || size <= stacks * LARGEST_MEAN_STACK ||
           fail(error,
                "the stacks are so deep that %.0f of them could take %.0f MiB in this format; "
                "`jitwick view` and `jitwick report` can show them",
                stacks, size / (1 << 20));
}

gint64 stack_set_total(const StackSet *set)
{
    gint64 total = 0;
    for (guint32 node = 0; node < set->nodes->len; node++)
        total = cell_sum(total, stack_set_node(set, node)->amounts[set->weight]);
    return total;
}
