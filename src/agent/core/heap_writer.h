/* Streams heap snapshots into the trace. For the collecting thread only, and safe while the world
 * is stopped. */
#pragma once

#include "format/heap_entries.h"
#include "format/trace.h"

typedef struct {
    ChunkHeader *chunk;
    uint8_t *next;
    uint8_t *end;
    uintptr_t address; /* of the last object */
    uint32_t sequence;
    uint32_t piece; /* chunks so far in this snapshot */
} HeapWriter;

typedef struct {
    RootKind kind;
    uint32_t owner;  /* a static field's type, or a stack's thread */
    uint32_t offset; /* of a static field */
    uintptr_t object;
} HeapRoot;

/* `size` 0 adds more references to the last object. */
void heap_write_object(HeapWriter *writer, const void *object, uint32_t type, uint64_t size,
                       size_t count, void *const *targets, const uintptr_t *offsets);
void heap_write_root(HeapWriter *writer, const HeapRoot *root);
void heap_write_end(HeapWriter *writer, uint64_t collection, uint64_t start_ns,
                    SnapshotFlags flags);
