/* The encoding of a CHUNK_HEAP: entries of varints, as listed in docs/trace-format.md. */
#pragma once

typedef enum {
    HEAP_MORE_REFERENCES = 0,
    HEAP_ROOT = 1,
    HEAP_END = 2,
    HEAP_OBJECT = 3, /* plus the number of its type */
} HeapEntry;

typedef enum {
    SNAPSHOT_IS_MAJOR = 1 << 0,
    SNAPSHOT_AT_SHUTDOWN = 1 << 1,
    SNAPSHOT_HAS_DEAD = 1 << 2,         /* what no root leads to is dead, but not yet freed */
    SNAPSHOT_HAS_ONLY_STATICS = 1 << 3, /* the other kinds of root are not known */
} SnapshotFlags;

/* In the order in which they are preferred as the reason why an object is alive. */
typedef enum {
    ROOT_STATIC = 0,
    ROOT_THREAD_STATIC = 1,
    ROOT_HANDLE = 2,
    ROOT_STACK = 3,
    ROOT_FINALIZER_QUEUE = 4,
    ROOT_WEAK_TABLE = 5,
    ROOT_RUNTIME = 6,
    ROOT_KIND_COUNT,
} RootKind;
