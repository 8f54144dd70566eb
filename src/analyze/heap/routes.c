#include "analyze/heap/routes.h"

#include <string.h>

enum {
    /* Past these, objects share one route for each type. */
    DEEPEST_ROUTE = 32,
    MOST_ROUTES = 1 << 20,
    CACHE_SIZE = 256,
};

typedef struct {
    guint32 from;  /* a route; 0 at a root */
    guint32 owner; /* at a root: its kind and type */
    guint32 offset;
    TypeId type;
} Step;

typedef struct {
    Step step;
    guint32 number;
    guint32 same_as; /* its own number, or that of the earlier route that it folds into */
    guint32 depth;
    guint32 example;
    gint64 growth_bytes;
} Route;

struct Routes {
    const Symbols *symbols;
    GPtrArray *all;
    GHashTable *by_step;
    Route *cache[CACHE_SIZE];
};

static guint hash_step(const void *key)
{
    const Step *step = key;
    return (((step->from * 31 + step->owner) * 31 + step->offset) * 31 + step->type) *
               2654435761U >>
           8;
}

static gboolean steps_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Step)) == 0;
}

static Route *route_at(const Routes *routes, guint32 number)
{
    return routes->all->pdata[number];
}

/* Lists and trees lead back to a type that the route has had. Arrays recur in any route. */
static guint32 find_repeat(const Routes *routes, const Step *step)
{
    if (symbols_type(routes->symbols, step->type)->is_array &&
        route_at(routes, step->from)->depth < DEEPEST_ROUTE)
        return 0;
    guint32 earlier = step->from;
    while (earlier && route_at(routes, earlier)->step.type != step->type)
        earlier = route_at(routes, earlier)->step.from;
    return earlier;
}

static Route *find_route(Routes *routes, Step step)
{
    Route **cached = &routes->cache[hash_step(&step) % CACHE_SIZE];
    if (*cached && steps_equal(*cached, &step))
        return *cached;
    Route *route = g_hash_table_lookup(routes->by_step, &step);
    if (route)
        return *cached = route;
    guint32 depth = route_at(routes, step.from)->depth + 1;
    guint32 repeat = find_repeat(routes, &step);
    gboolean is_catch_all = !step.from && step.owner == G_MAXUINT32;
    if (!is_catch_all && (routes->all->len >= MOST_ROUTES || (!repeat && depth > DEEPEST_ROUTE)))
        return find_route(routes,
                          (Step){.from = 0, .owner = G_MAXUINT32, .offset = 0, .type = step.type});
    route = g_new(Route, 1);
    *route = (Route){
        .step = step,
        .number = routes->all->len,
        .same_as = repeat ? repeat : routes->all->len,
        .depth = depth,
        .example = OBJECT_NONE,
    };
    g_ptr_array_add(routes->all, route);
    g_hash_table_add(routes->by_step, route);
    return *cached = route;
}

static Step step_to(const Routes *routes, const RootPaths *paths, const guint32 *numbers,
                    guint32 object)
{
    const HeapSnapshot *snapshot = paths->snapshot;
    guint32 holder = paths->holders[object];
    if (holder != OBJECT_NONE) {
        gboolean is_element = symbols_type(routes->symbols, snapshot->types[holder])->is_array;
        return (Step){
            .from = numbers[holder],
            .owner = 0,
            .offset = is_element ? 0 : paths->links[object],
            .type = snapshot->types[object],
        };
    }
    const Root *root = &g_array_index(snapshot->roots, Root, paths->links[object]);
    return (Step){
        .from = 0,
        .owner = root->owner * (ROOT_UNKNOWN + 1) + root->kind,
        .offset = root->offset,
        .type = snapshot->types[object],
    };
}

static void add_snapshot(Routes *routes, const RootPaths *paths, int sign)
{
    const HeapSnapshot *snapshot = paths->snapshot;
    g_autofree guint32 *numbers = g_new(guint32, snapshot->object_count);
    for (guint32 i = 0; i < snapshot->object_count; i++) {
        guint32 object = paths->order[i];
        numbers[object] = find_route(routes, step_to(routes, paths, numbers, object))->same_as;
        Route *route = route_at(routes, numbers[object]);
        if (object_is_surely_alive(snapshot, object))
            route->growth_bytes += sign * heap_object_size(snapshot, object);
        if (sign > 0 && route->example == OBJECT_NONE)
            route->example = object;
    }
}

Routes *routes_new(const RootPaths *first, const Symbols *symbols)
{
    Routes *routes = g_new0(Routes, 1);
    routes->symbols = symbols;
    routes->all = g_ptr_array_new_with_free_func(g_free);
    routes->by_step = g_hash_table_new(hash_step, steps_equal);
    g_ptr_array_add(routes->all, g_new0(Route, 1));
    add_snapshot(routes, first, -1);
    return routes;
}

void routes_free(Routes *routes)
{
    g_hash_table_unref(routes->by_step);
    g_ptr_array_unref(routes->all);
    g_free(routes);
}

GrownRoute *routes_compare(Routes *routes, const RootPaths *last)
{
    add_snapshot(routes, last, 1);
    guint type_count = symbols_type_count(routes->symbols);
    GrownRoute *grown = g_new(GrownRoute, type_count);
    for (TypeId type = 0; type < type_count; type++)
        grown[type] = (GrownRoute){.example = OBJECT_NONE};
    g_autofree gint64 *held = g_new0(gint64, routes->all->len);
    for (guint32 number = routes->all->len; number-- > 1;) {
        const Route *route = route_at(routes, number);
        held[number] += route->growth_bytes;
        held[route->step.from] += held[number];
        if (route->growth_bytes > grown[route->step.type].growth_bytes)
            grown[route->step.type] = (GrownRoute){.example = route->example,
                                                   .growth_bytes = route->growth_bytes,
                                                   .held_growth_bytes = held[number]};
    }
    return grown;
}
