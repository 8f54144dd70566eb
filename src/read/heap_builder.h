/* Makes a snapshot from objects that refer to each other by address. */
#pragma once

#include "model/heap.h"

typedef struct HeapBuilder HeapBuilder;

HeapBuilder *heap_builder_new(void);
void heap_builder_free(HeapBuilder *builder);

/* These fail past 2^31 objects or references, and for a reference before any object. */
gboolean heap_builder_add_object(HeapBuilder *builder, guint64 address, TypeId type, guint64 size);
/* From the last object. */
gboolean heap_builder_add_reference(HeapBuilder *builder, guint32 offset, guint64 address);
void heap_builder_add_root(HeapBuilder *builder, Root root, guint64 address);

/* Frees the builder. Addresses that are no object's are dropped, and so are references from
 * unreached objects to reached ones, which keep nothing alive. Every object can then be found from
 * the roots, which are in the order of their kinds. */
HeapSnapshot *heap_builder_finish(HeapBuilder *builder);
