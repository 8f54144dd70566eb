/* Makes snapshots from the events that the runtime writes as it walks its heap in a collection. */
#pragma once

#include "model/heap.h"
#include "read/nettrace/events.h"
#include "read/nettrace/types.h"

typedef struct ClrHeap ClrHeap;

ClrHeap *clr_heap_new(Symbols *symbols, ClrTypes *types);
void clr_heap_free(ClrHeap *heap);

/* Takes an event that has roots, objects or references. */
void clr_heap_take(ClrHeap *heap, ClrEventKind kind, ByteCursor *payload, guint pointer_size);
gboolean clr_heap_is_started(const ClrHeap *heap);
/* Returns the snapshot, or NULL if a part of it is missing. Either way, the next event starts
 * another. */
HeapSnapshot *clr_heap_finish(ClrHeap *heap);
