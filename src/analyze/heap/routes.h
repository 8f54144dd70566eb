/* Groups objects by the route from their root: the chain of types and fields, with repeats folded.
 * A type's objects lie on many routes, and the route that grew is the one that leaks. */
#pragma once

#include "analyze/heap/root_paths.h"

typedef struct {
    guint32 example;          /* an object of the last snapshot; OBJECT_NONE if no route grew */
    gint64 growth_bytes;      /* of the route */
    gint64 held_growth_bytes; /* with that of the routes that go on from it */
} GrownRoute;

typedef struct Routes Routes;

Routes *routes_new(const RootPaths *first, const Symbols *symbols);
void routes_free(Routes *routes);
/* Returns, by TypeId, the route that grew most since the first snapshot. Call it once. */
GrownRoute *routes_compare(Routes *routes, const RootPaths *last);

/* Whether an object counts when snapshots are compared. */
static inline gboolean object_is_surely_alive(const HeapSnapshot *snapshot, guint32 object)
{
    return snapshot->is_major ? snapshot->types[object] != TYPE_DEAD : snapshot->is_reached[object];
}
