/* The limits of the ways from a root that `leaks` tells apart, and of the path that it shows. */
#include "analyze/heap/routes.h"
#include "unit.h"

enum {
    LEAF_BYTES = 8
};

/* A chain of objects, each of its own type, whose last has a field for each leaf. */
typedef struct {
    Symbols *symbols;
    HeapSnapshot snapshot;
    TypeId leaf;
} Heap;

static TypeId add_type(Symbols *symbols, guint32 number)
{
    g_autofree char *name = g_strdup_printf("T%u", number);
    return symbols_add_type(symbols, (Type){symbols_text(symbols, name, -1), ""});
}

static Heap heap_make(guint32 chain, guint32 leaves)
{
    guint32 count = chain + leaves;
    Heap heap = {symbols_new(),
                 {.is_major = TRUE,
                  .object_count = count,
                  .types = g_new(TypeId, count),
                  .words = g_new(guint32, count),
                  .first_edge = g_new0(guint32, count + 1),
                  .targets = g_new(guint32, count),
                  .offsets = g_new(guint32, count),
                  .roots = g_array_new(FALSE, FALSE, sizeof(Root))}};
    heap.leaf = add_type(heap.symbols, chain);
    for (guint32 i = 0; i < count; i++) {
        heap.snapshot.types[i] = i < chain ? add_type(heap.symbols, i) : heap.leaf;
        heap.snapshot.words[i] = LEAF_BYTES / 8;
        heap.snapshot.first_edge[i + 1] = i + 1 < chain ? i + 1 : count - 1;
        heap.snapshot.targets[i] = i + 1;
        heap.snapshot.offsets[i] = 8 * i;
    }
    g_array_append_vals(heap.snapshot.roots, &(Root){0, ROOT_HANDLE, .thread = ""}, 1);
    return heap;
}

static void heap_clear(Heap *heap)
{
    g_free(heap->snapshot.types);
    g_free(heap->snapshot.words);
    g_free(heap->snapshot.first_edge);
    g_free(heap->snapshot.targets);
    g_free(heap->snapshot.offsets);
    g_array_unref(heap->snapshot.roots);
    symbols_free(heap->symbols);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heap, heap_clear)

static gint64 most_leaves_on_one_route(guint32 chain, guint32 leaves)
{
    g_auto(Heap) heap = heap_make(chain, leaves);
    g_autoptr(RootPaths) paths = root_paths_new(&heap.snapshot);
    Routes *routes = routes_new(&(RootPaths){&(HeapSnapshot){0}}, heap.symbols);
    g_autofree GrownRoute *grown = routes_compare(routes, paths);
    routes_free(routes);
    return grown[heap.leaf].growth_bytes / LEAF_BYTES;
}

TEST(longer_routes_count_as_one_for_each_type)
{
    assert_int_equal(most_leaves_on_one_route(31, 5), 1);
    assert_int_equal(most_leaves_on_one_route(32, 5), 5);
}

TEST(further_routes_count_as_one_for_each_type)
{
    /* The holder has a route too, so these are four more than the limit. They join the last. */
    assert_int_equal(most_leaves_on_one_route(1, (1 << 20) + 3), 5);
}

static void assert_path(guint32 chain, const char *expected)
{
    g_auto(Heap) heap = heap_make(chain, 1);
    g_autoptr(RootPaths) paths = root_paths_new(&heap.snapshot);
    g_auto(GStrv) steps = root_paths_describe(paths, chain, heap.symbols);
    g_autofree char *text = g_strjoinv(" ", steps);
    assert_string_equal(text, expected);
}

TEST(a_long_path_shows_its_ends)
{
    assert_path(16, "GC handle T0 T1 T2 T3 T4 T5 T6 T7 T8 T9 T10 T11 T12 T13 T14 T15 T16");
    assert_path(17,
                "GC handle T0 T1 T2 T3 T4 T5 T6 T7 (1 more) T9 T10 T11 T12 T13 T14 T15 T16 T17");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(longer_routes_count_as_one_for_each_type),
        cmocka_unit_test(further_routes_count_as_one_for_each_type),
        cmocka_unit_test(a_long_path_shows_its_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
