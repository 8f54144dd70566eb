#include "analyze/views/hot_spot.h"

#include "analyze/owner.h"
#include "analyze/views/by_type.h"
#include "base/dense.h"
#include "base/phrase.h"

enum {
    /* With fewer in all, a share is uncertain by more than twenty points. */
    FEWEST_SAMPLES_OF_A_RUN = 25,
};

typedef enum {
    OWNER_UNKNOWN,
    OWNER_PROGRAM,
    OWNER_PLATFORM,
} Owner;

typedef struct {
    double self;
    Owner owner;
} Spot;

/* The samples of a method of the platform that one method of the program led to. */
typedef struct {
    guint64 key; /* the leaf above the caller */
    double count;
} Route;

struct HotSpots {
    const Symbols *symbols;
    GArray *spots; /* by MethodId */
    GHashTable *routes;
    double whole;
    double ours; /* of the profiler, which say nothing of the program */
};

HotSpots *hot_spots_new(const Symbols *symbols)
{
    HotSpots *spots = g_new(HotSpots, 1);
    *spots = (HotSpots){
        .symbols = symbols,
        .spots = dense_new(Spot),
        .routes = g_hash_table_new_full(by_type_hash_key, g_int64_equal, g_free, NULL),
    };
    return spots;
}

static Owner find_owner(const Symbols *symbols, MethodId id)
{
    const Method *method = symbols_method(symbols, id);
    gboolean is_platform = id < METHOD_FIRST_NAMED || method->origin != METHOD_MANAGED ||
                           owner_is_platform(method->assembly, method->name);
    return is_platform ? OWNER_PLATFORM : OWNER_PROGRAM;
}

static Spot *spot_of(HotSpots *spots, MethodId id)
{
    Spot *spot = dense_at(spots->spots, Spot, id);
    if (spot->owner == OWNER_UNKNOWN)
        spot->owner = find_owner(spots->symbols, id);
    return spot;
}

void hot_spots_add(HotSpots *spots, const StackEvent *sample)
{
    if (sample->depth == 0)
        return;
    spots->whole += sample->count;
    MethodId leaf = sample->frames[0];
    if (leaf == METHOD_PROFILER) {
        spots->ours += sample->count;
        return;
    }
    spot_of(spots, leaf)->self += sample->count;
    gsize caller = 0;
    while (caller < sample->depth && spot_of(spots, sample->frames[caller])->owner != OWNER_PROGRAM)
        caller++;
    /* What the compiler and the collector do is not the doing of whoever happened to start them. */
    if (caller == 0 || caller == sample->depth || leaf == METHOD_COMPILER ||
        leaf == METHOD_COLLECTOR)
        return;
    guint64 key = (guint64)leaf << 32 | sample->frames[caller];
    Route *route = g_hash_table_lookup(spots->routes, &key);
    if (!route)
        g_hash_table_add(spots->routes, route = g_memdup2(&(Route){key}, sizeof *route));
    route->count += sample->count;
}

typedef struct {
    MethodId method;
    gint64 count;
} Ranked;

static Ranked busiest_but(const HotSpots *spots, MethodId left_out)
{
    Ranked top = {METHOD_NONE};
    for (MethodId id = 0; id < spots->spots->len; id++) {
        gint64 count = whole_amount(g_array_index(spots->spots, Spot, id).self);
        if (id != left_out && count > top.count)
            top = (Ranked){id, count};
    }
    return top;
}

static Ranked chief_caller(const HotSpots *spots, MethodId leaf)
{
    Ranked top = {METHOD_NONE};
    GHashTableIter all;
    g_hash_table_iter_init(&all, spots->routes);
    for (void *next; g_hash_table_iter_next(&all, &next, NULL);) {
        const Route *route = next;
        if (route->key >> 32 == leaf && whole_amount(route->count) > top.count)
            top = (Ranked){(MethodId)route->key, whole_amount(route->count)};
    }
    return top;
}

/* Whether the first is ahead of the second by two standard deviations of their difference. */
static gboolean leads(Ranked first, Ranked second)
{
    double lead = (double)(first.count - second.count);
    return lead > 0 && lead * lead >= 4 * (double)(first.count + second.count);
}

static const char *name_of(const HotSpots *spots, Ranked ranked)
{
    return symbols_method(spots->symbols, ranked.method)->name;
}

static char *describe(const HotSpots *spots)
{
    gint64 whole = whole_amount(spots->whole);
    Ranked first = busiest_but(spots, METHOD_NONE);
    Ranked second = busiest_but(spots, first.method);
    if (first.count < FEWEST_SAMPLES_OF_A_FINDING ||
        spots->whole - spots->ours < FEWEST_SAMPLES_OF_A_RUN)
        return g_strdup_printf(
            "There are too few samples to say where the time goes: %s in all, "
            "and at most %s in one method of the program. A longer run gives more.",
            phrase_count(whole).text, phrase_count(first.count).text);
    if (!leads(first, second))
        return g_strdup_printf("%s and %s have most samples, %s and %s of %s, which is too close "
                               "to rank them.",
                               name_of(spots, first), name_of(spots, second),
                               phrase_share(first.count, whole).text,
                               phrase_share(second.count, whole).text, phrase_count(whole).text);
    /* The caller in the program is named where it can be, since the user can change that and not
     * the platform. */
    Ranked caller = chief_caller(spots, first.method);
    if (leads(caller, second) && 10 * (double)caller.count >= 9 * (double)first.count)
        return g_strdup_printf("%s is where most samples fell: %s of %s, inside its calls to %s.",
                               name_of(spots, caller), phrase_share(caller.count, whole).text,
                               phrase_count(whole).text, name_of(spots, first));
    return g_strdup_printf("%s is where most samples fell: %s of %s.", name_of(spots, first),
                           phrase_share(first.count, whole).text, phrase_count(whole).text);
}

char *hot_spots_finish(HotSpots *spots)
{
    char *sentence = describe(spots);
    g_array_unref(spots->spots);
    g_hash_table_unref(spots->routes);
    g_free(spots);
    return sentence;
}
