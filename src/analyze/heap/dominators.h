/* An object dominates another if every path from the roots to that one goes through it. It retains
 * itself and all that it dominates: those would be freed with it. */
#pragma once

#include "model/heap.h"

/* Adds to `retained`, by TypeId, the bytes that the type's objects retain. What one retains through
 * another of its type counts once. Nothing here recurses, so a chain can be as long as the heap. */
void dominators_add_retained(const HeapSnapshot *snapshot, guint type_count, gint64 *retained);
