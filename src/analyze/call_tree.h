/* A tree with a node for each distinct path of methods. Node 0 is the root, and a parent always has
 * a lower number than its children. */
#pragma once

#include "model/events.h"
#include "model/table.h"

typedef struct {
    guint32 parent;
    MethodId method;
    gint64 calls;
    /* In nanoseconds, or in what else the tree is weighed by. */
    gint64 self;
    gint64 total;
} TreeNode;

typedef struct {
    TreeNode *nodes;
    guint32 count;
    guint32 *slots; /* open addressing over (parent, method); 0 is empty */
    gsize slot_count;
    GArray *stacks;
} CallTree;

/* Only a tree of calls has the last column. */
enum {
    TREE_METHOD,
    TREE_DEPTH,
    TREE_SELF,
    TREE_TOTAL,
    TREE_ASSEMBLY,
    TREE_CALLS,
    TREE_COLUMNS
};

typedef struct {
    Column columns[TREE_COLUMNS];
    guint column_count;
} TreeLayout;

CallTree *call_tree_new(void);
void call_tree_free(CallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTree, call_tree_free)

/* Finds or adds a node, which may move `nodes`. */
guint32 call_tree_child(CallTree *tree, guint32 parent, MethodId method);
void call_tree_add_calls(CallTree *tree, const Batch *batch);
void call_tree_add_stack(CallTree *tree, const StackEvent *stack, gint64 weight);
/* Adds a row for each node down to `deepest`; the root's children have depth 0. */
void call_tree_fill_table(const CallTree *tree, const Symbols *symbols, guint deepest,
                          Table *table);
