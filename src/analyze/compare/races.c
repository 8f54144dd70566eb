#include "analyze/compare/races.h"

#include "analyze/owner.h"

#include <math.h>

/* The scheduler calls the rest of the platform. For each of its own calls, a row there was seen to
 * get up to one and a half. */
static const double most_calls_per_call = 2;

typedef enum {
    ROLE_PROGRAM,
    ROLE_PLATFORM,
    ROLE_SCHEDULER,
} Role;

static gboolean is_main_or_finalizer(const Thread *thread)
{
    return (thread->tid && thread->tid == thread->process->pid) ||
           g_str_equal(thread->name, "Main") || g_str_equal(thread->name, "Finalizer");
}

/* A recording that does not tell threads apart has one thread that stands in for all, which counts
 * as a worker. */
static gboolean may_have_workers(const Profile *profile)
{
    for (ThreadId id = 0; id < profile->threads->len; id++) {
        if (!is_main_or_finalizer(profile_thread(profile, id)))
            return TRUE;
    }
    return FALSE;
}

/* Few tables have a row's assembly, so it is found by name. */
static void add_platform_names(GHashTable *names, const Symbols *symbols)
{
    for (MethodId id = 0; id < symbols_method_count(symbols); id++) {
        const Method *method = symbols_method(symbols, id);
        if (id < METHOD_FIRST_NAMED || owner_is_platform(method->assembly, method->name))
            g_hash_table_add(names, (void *)method->name);
    }
    for (TypeId id = 0; id < symbols_type_count(symbols); id++) {
        const Type *type = symbols_type(symbols, id);
        if (owner_is_platform(type->assembly, type->name))
            g_hash_table_add(names, (void *)type->name);
    }
}

/* What a method allocates or throws is that method's doing, whatever its type. */
static Role role_of(const RowPair *pair, const Table *const tables[2], GHashTable *platform_names)
{
    int shown = row_pair_shown_run(pair);
    int method = table_find_column(tables[shown], "method");
    const char *name =
        pair->rows[shown][method < 0 ? table_name_column(tables[shown]) : (guint)method].text;
    if (!g_hash_table_contains(platform_names, name))
        return ROLE_PROGRAM;
    return owner_is_scheduler(name) ? ROLE_SCHEDULER : ROLE_PLATFORM;
}

static double distance(const gint64 numbers[2])
{
    return fabs((double)numbers[RUN_NEW] - (double)numbers[RUN_OLD]);
}

/* The scheduler's rows have no bound: one that has 10 in most runs has 4,000 in the next. How far
 * they moved between these two runs then bounds the rest of the platform. */
void races_allow_for(GArray *pairs, const Table *const tables[2], const Profile *const profiles[2])
{
    if (!may_have_workers(profiles[RUN_OLD]) && !may_have_workers(profiles[RUN_NEW]))
        return;
    g_autoptr(GHashTable) platform_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (int run = RUN_OLD; run <= RUN_NEW; run++)
        add_platform_names(platform_names, profiles[run]->symbols);
    g_autofree Role *roles = g_new(Role, pairs->len + 1);
    Racing of_platform = {0};
    for (guint i = 0; i < pairs->len; i++) {
        const RowPair *pair = &g_array_index(pairs, RowPair, i);
        roles[i] = role_of(pair, tables, platform_names);
        if (roles[i] == ROLE_SCHEDULER) {
            of_platform.amount += most_calls_per_call * distance(pair->growth.amounts);
            of_platform.events += most_calls_per_call * distance(pair->growth.events);
        }
    }
    for (guint i = 0; i < pairs->len; i++) {
        Growth *growth = &g_array_index(pairs, RowPair, i).growth;
        growth->can_race = roles[i] != ROLE_PROGRAM;
        for (int run = RUN_OLD; growth->can_race && run <= RUN_NEW; run++)
            growth->racing[run] =
                roles[i] == ROLE_SCHEDULER ? (Racing){INFINITY, INFINITY} : of_platform;
    }
}
