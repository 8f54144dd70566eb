/* A heap snapshot, whole, in flat arrays. Objects are numbered from 0. */
#pragma once

#include "format/trace/heap_entries.h"
#include "model/profile.h"

#define OBJECT_NONE G_MAXUINT32
/* For objects that no reported root leads to. Such roots come last. */
#define ROOT_UNKNOWN ROOT_KIND_COUNT

/* References lead all over a heap, so once it outgrows the cache, each costs a wait for memory.
 * Loops over them ask for what they will need this many steps early. */
#define HEAP_LOOKAHEAD 16U

typedef struct {
    guint32 object;
    RootKind kind;
    TypeId owner;       /* of a static field */
    guint32 offset;     /* of a static field */
    const char *thread; /* the name of a stack's thread, or "" */
} Root;

typedef struct {
    guint32 number; /* from 1 in its process */
    gint64 collection;
    gint64 time_ns;
    /* After a minor collection, dead old objects remain and stacks are only partly reported. */
    gboolean is_major;
    gboolean is_at_shutdown;

    guint32 object_count;
    TypeId *types;
    guint32 *words;     /* sizes in units of 8 bytes */
    guint8 *is_reached; /* from a known root */
    /* Object i's references are first_edge[i] up to first_edge[i + 1]. */
    guint32 *first_edge;
    guint32 *targets;
    guint32 *offsets;
    GArray *roots;
} HeapSnapshot;

HeapSnapshot *heap_snapshot_ref(HeapSnapshot *snapshot);
void heap_snapshot_unref(HeapSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeapSnapshot, heap_snapshot_unref)

/* Gives TYPE_DEAD to the objects that no known root leads to. */
void heap_snapshot_bury_unreached(HeapSnapshot *snapshot);

static inline gint64 heap_object_size(const HeapSnapshot *snapshot, guint32 object)
{
    return (gint64)snapshot->words[object] * 8;
}
