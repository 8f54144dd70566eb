/* The shortest path from a root to each object of a snapshot. A static field or a handle is
 * preferred to a stack, however much nearer that is: stacks come and go, and explain no leak. */
#pragma once

#include "model/heap.h"

typedef struct {
    const HeapSnapshot *snapshot;
    guint32 *order;   /* the objects, each after its holder */
    guint32 *holders; /* by object; OBJECT_NONE for one that a root holds */
    guint32 *links;   /* by object: the holder's offset, or the root's index */
} RootPaths;

RootPaths *root_paths_new(const HeapSnapshot *snapshot);
void root_paths_free(RootPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RootPaths, root_paths_free)

/* The steps from the root down, such as "static Cache.entries", "List<Entry>._items", "Entry". */
GStrv root_paths_describe(const RootPaths *paths, guint32 object, const Symbols *symbols);
