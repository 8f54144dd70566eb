#include "read/heap_builder.h"

enum {
    FIRST_CAPACITY = 4096,
    RUN_BITS = 12,
    MOST_OBJECTS_IN_A_PAGE = (1 << RUN_BITS) / 8,
};

/* Objects that follow each other, at rising addresses in one page. A heap is walked block by block,
 * so searching these takes the place of a table of all addresses. */
typedef struct {
    guint64 start;
    guint32 first;
    guint32 count;
} Run;

struct HeapBuilder {
    HeapSnapshot *snapshot;
    gsize object_capacity;
    guint16 *places; /* by object: its address within the page */
    GArray *runs;
    Run run;        /* the one being filled */
    guint32 *hints; /* by the low bits of a page: the run last found for it */
    gsize hint_mask;
    guint32 edge_count;
    gsize edge_capacity;
    guint64 *target_addresses;
    GArray *root_addresses;
};

HeapBuilder *heap_builder_new(void)
{
    HeapBuilder *builder = g_new(HeapBuilder, 1);
    *builder = (HeapBuilder){.snapshot = g_rc_box_new0(HeapSnapshot),
                             .runs = g_array_new(FALSE, FALSE, sizeof(Run)),
                             .root_addresses = g_array_new(FALSE, FALSE, sizeof(guint64))};
    builder->snapshot->roots = g_array_new(FALSE, FALSE, sizeof(Root));
    builder->snapshot->first_edge = g_new(guint32, 1);
    return builder;
}

void heap_builder_free(HeapBuilder *builder)
{
    heap_snapshot_unref(builder->snapshot);
    g_free(builder->places);
    g_free(builder->hints);
    g_free(builder->target_addresses);
    g_array_unref(builder->runs);
    g_array_unref(builder->root_addresses);
    g_free(builder);
}

static guint16 place_of(guint64 address)
{
    return address & ((1U << RUN_BITS) - 1);
}

static gboolean is_in_page(const Run *run, guint64 address)
{
    return run->count > 0 && (run->start ^ address) >> RUN_BITS == 0;
}

static void end_run(HeapBuilder *builder)
{
    if (builder->run.count > 0)
        g_array_append_val(builder->runs, builder->run);
    builder->run.count = 0;
}

gboolean heap_builder_add_object(HeapBuilder *builder, guint64 address, TypeId type, guint64 size)
{
    HeapSnapshot *snapshot = builder->snapshot;
    guint32 object = snapshot->object_count;
    if (object == G_MAXINT32)
        return FALSE;
    if (object == builder->object_capacity) {
        gsize capacity = builder->object_capacity = MAX(2 * (gsize)object, FIRST_CAPACITY);
        builder->places = g_renew(guint16, builder->places, capacity);
        snapshot->types = g_renew(TypeId, snapshot->types, capacity);
        snapshot->words = g_renew(guint32, snapshot->words, capacity);
        snapshot->first_edge = g_renew(guint32, snapshot->first_edge, capacity + 1);
    }
    if (!is_in_page(&builder->run, address) || place_of(address) <= builder->places[object - 1]) {
        end_run(builder);
        builder->run = (Run){address, object, 0};
    }
    builder->run.count++;
    builder->places[object] = place_of(address);
    snapshot->types[object] = type;
    snapshot->words[object] = (guint32)MIN(size / 8 + (size % 8 != 0), G_MAXUINT32);
    snapshot->first_edge[object] = builder->edge_count;
    snapshot->object_count++;
    return TRUE;
}

gboolean heap_builder_add_reference(HeapBuilder *builder, guint32 offset, guint64 address)
{
    HeapSnapshot *snapshot = builder->snapshot;
    guint32 edge = builder->edge_count;
    if (edge == G_MAXINT32 || snapshot->object_count == 0)
        return FALSE;
    if (edge == builder->edge_capacity) {
        gsize capacity = builder->edge_capacity = MAX(2 * (gsize)edge, FIRST_CAPACITY);
        builder->target_addresses = g_renew(guint64, builder->target_addresses, capacity);
        snapshot->offsets = g_renew(guint32, snapshot->offsets, capacity);
    }
    builder->target_addresses[edge] = address;
    snapshot->offsets[edge] = offset;
    builder->edge_count++;
    return TRUE;
}

void heap_builder_add_root(HeapBuilder *builder, Root root, guint64 address)
{
    g_array_append_val(builder->snapshot->roots, root);
    g_array_append_val(builder->root_addresses, address);
}

static guint32 find_in_run(const HeapBuilder *builder, const Run *run, guint64 address)
{
    if (!is_in_page(run, address))
        return OBJECT_NONE;
    guint32 low = run->first;
    for (guint32 count = run->count; count > 1; count -= count / 2)
        low += builder->places[low + count / 2] <= place_of(address) ? count / 2 : 0;
    return builder->places[low] == place_of(address) ? low : OBJECT_NONE;
}

static guint32 *hint_for(const HeapBuilder *builder, guint64 address)
{
    return &builder->hints[(address >> RUN_BITS) & builder->hint_mask];
}

/* Each stage of a later search needs what an earlier call fetched for the stage before it. */
static void fetch_ahead(const HeapBuilder *builder, const guint64 *addresses)
{
    const Run *runs = (Run *)builder->runs->data;
    __builtin_prefetch(hint_for(builder, addresses[3 * HEAP_LOOKAHEAD]));
    __builtin_prefetch(&runs[*hint_for(builder, addresses[2 * HEAP_LOOKAHEAD])]);
    const Run *run = &runs[*hint_for(builder, addresses[HEAP_LOOKAHEAD])];
    for (guint32 i = 0; i < run->count; i += 64 / sizeof *builder->places)
        __builtin_prefetch(&builder->places[run->first + i]);
}

static guint32 find_object(HeapBuilder *builder, guint64 address)
{
    if (builder->runs->len == 0)
        return OBJECT_NONE;
    const Run *runs = (Run *)builder->runs->data;
    guint32 *hint = hint_for(builder, address);
    guint32 object = find_in_run(builder, &runs[*hint], address);
    if (object != OBJECT_NONE)
        return object;
    guint32 low = 0;
    for (guint count = builder->runs->len; count > 1; count -= count / 2)
        low += runs[low + count / 2].start <= address ? count / 2 : 0;
    *hint = low;
    object = find_in_run(builder, &runs[low], address);
    /* Objects that came out of order can leave runs that overlap. */
    for (guint32 back = 1; object == OBJECT_NONE && back <= MIN(low, MOST_OBJECTS_IN_A_PAGE) &&
                           is_in_page(&runs[low - back], address);
         back++)
        object = find_in_run(builder, &runs[low - back], address);
    return object;
}

static int compare_runs(const void *a, const void *b)
{
    guint64 left = ((const Run *)a)->start;
    guint64 right = ((const Run *)b)->start;
    return (left > right) - (left < right);
}

static int compare_roots(const void *a, const void *b)
{
    return (int)((const Root *)a)->kind - (int)((const Root *)b)->kind;
}

static void resolve_addresses(HeapBuilder *builder)
{
    HeapSnapshot *snapshot = builder->snapshot;
    end_run(builder);
    builder->hint_mask = ((gsize)4 << g_bit_storage(builder->runs->len)) - 1;
    builder->hints = g_new0(guint32, builder->hint_mask + 1);
    g_array_sort(builder->runs, compare_runs);
    snapshot->first_edge[snapshot->object_count] = builder->edge_count;
    snapshot->targets = g_new(guint32, builder->edge_count);
    for (guint32 edge = 0; edge < builder->edge_count; edge++) {
        if (edge + 3 * HEAP_LOOKAHEAD < builder->edge_count)
            fetch_ahead(builder, &builder->target_addresses[edge]);
        snapshot->targets[edge] = find_object(builder, builder->target_addresses[edge]);
    }

    guint kept = 0;
    for (guint i = 0; i < snapshot->roots->len; i++) {
        Root root = g_array_index(snapshot->roots, Root, i);
        root.object = find_object(builder, g_array_index(builder->root_addresses, guint64, i));
        if (root.object != OBJECT_NONE)
            g_array_index(snapshot->roots, Root, kept++) = root;
    }
    g_array_set_size(snapshot->roots, kept);
    g_array_sort(snapshot->roots, compare_roots);
}

static void mark_from(const HeapSnapshot *snapshot, guint32 start, guint8 *marks, guint32 *pending)
{
    gsize count = !marks[start];
    pending[0] = start;
    marks[start] = TRUE;
    while (count > 0) {
        guint32 object = pending[--count];
        for (guint32 edge = snapshot->first_edge[object]; edge < snapshot->first_edge[object + 1];
             edge++) {
            guint32 target = snapshot->targets[edge];
            if (target != OBJECT_NONE && !marks[target]) {
                marks[target] = TRUE;
                pending[count++] = target;
            }
        }
    }
}

/* Also notes which unreached objects are referred to. */
static void drop_idle_edges(HeapSnapshot *snapshot, guint8 *is_target)
{
    guint32 kept = 0;
    for (guint32 object = 0, edge = 0; object < snapshot->object_count; object++) {
        guint32 end = snapshot->first_edge[object + 1];
        for (snapshot->first_edge[object] = kept; edge < end; edge++) {
            guint32 target = snapshot->targets[edge];
            if (target == OBJECT_NONE ||
                (!snapshot->is_reached[object] && snapshot->is_reached[target]))
                continue;
            if (!snapshot->is_reached[object])
                is_target[target] = TRUE;
            snapshot->targets[kept] = target;
            snapshot->offsets[kept++] = snapshot->offsets[edge];
        }
    }
    snapshot->first_edge[snapshot->object_count] = kept;
}

static void add_unknown_root(HeapSnapshot *snapshot, guint32 object, guint8 *is_found,
                             guint32 *pending)
{
    if (is_found[object])
        return;
    g_array_append_val(snapshot->roots, ((Root){object, ROOT_UNKNOWN, .thread = ""}));
    mark_from(snapshot, object, is_found, pending);
}

static void root_the_unreached(HeapSnapshot *snapshot)
{
    guint32 count = snapshot->object_count;
    g_autofree guint32 *pending = g_new(guint32, (gsize)count + 1);
    snapshot->is_reached = g_new0(guint8, (gsize)count + 1);
    for (guint i = 0; i < snapshot->roots->len; i++)
        mark_from(snapshot, g_array_index(snapshot->roots, Root, i).object, snapshot->is_reached,
                  pending);
    g_autofree guint8 *is_target = g_new0(guint8, (gsize)count + 1);
    drop_idle_edges(snapshot, is_target);

    /* First those that nothing refers to; what is left after them lies in cycles, or under them. */
    g_autofree guint8 *is_found = g_memdup2(snapshot->is_reached, (gsize)count + 1);
    for (guint32 object = 0; object < count; object++) {
        if (!is_target[object])
            add_unknown_root(snapshot, object, is_found, pending);
    }
    g_autofree guint8 *is_tried = g_memdup2(is_found, (gsize)count + 1);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 object = 0; object < count; object++) {
        if (!is_tried[object])
            g_array_append_val(starts, object);
        mark_from(snapshot, object, is_tried, pending);
    }
    /* A later start may lead to an earlier one, but never the other way. */
    for (guint i = starts->len; i-- > 0;)
        add_unknown_root(snapshot, g_array_index(starts, guint32, i), is_found, pending);
}

HeapSnapshot *heap_builder_finish(HeapBuilder *builder)
{
    resolve_addresses(builder);
    HeapSnapshot *snapshot = heap_snapshot_ref(builder->snapshot);
    heap_builder_free(builder);
    root_the_unreached(snapshot);
    return snapshot;
}
