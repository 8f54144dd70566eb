#include "model/heap.h"

HeapSnapshot *heap_snapshot_ref(HeapSnapshot *snapshot)
{
    return g_rc_box_acquire(snapshot);
}

static void clear_snapshot(void *data)
{
    HeapSnapshot *snapshot = data;
    g_free(snapshot->types);
    g_free(snapshot->words);
    g_free(snapshot->is_reached);
    g_free(snapshot->first_edge);
    g_free(snapshot->targets);
    g_free(snapshot->offsets);
    g_array_unref(snapshot->roots);
}

void heap_snapshot_unref(HeapSnapshot *snapshot)
{
    g_rc_box_release_full(snapshot, clear_snapshot);
}

void heap_snapshot_bury_unreached(HeapSnapshot *snapshot)
{
    for (guint32 object = 0; object < snapshot->object_count; object++) {
        if (!snapshot->is_reached[object])
            snapshot->types[object] = TYPE_DEAD;
    }
}
