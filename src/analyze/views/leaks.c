/* The leaks view: the types that grew from the first snapshot to the last, and what holds them. */
#include "analyze/heap/routes.h"
#include "analyze/views/view.h"
#include "base/dense.h"
#include "base/phrase.h"

enum {
    TYPE,
    STEADINESS,
    GROWTH_COUNT,
    GROWTH_BYTES,
    HELD_GROWTH,
    COUNT,
    BYTES,
    SNAPSHOTS,
    PID,
    PATH,
    COLUMNS
};

static const Column columns[COLUMNS] = {
    [TYPE] = {"type", "Type", COLUMN_NAME},
    [STEADINESS] = {"steadiness_percent", "Steady %", COLUMN_COUNT, .summing = SUM_HIGHEST},
    [GROWTH_COUNT] = {"growth_count", "More objects", COLUMN_COUNT},
    [GROWTH_BYTES] = {"growth_bytes", "More bytes", COLUMN_COUNT},
    [HELD_GROWTH] = {"held_growth_bytes", "With all held", COLUMN_COUNT, .summing = SUM_NESTED},
    [COUNT] = {"count", NULL, COLUMN_COUNT},
    [BYTES] = {"bytes", NULL, COLUMN_COUNT},
    [SNAPSHOTS] = {"snapshots", NULL, COLUMN_COUNT, .summing = SUM_HIGHEST},
    [PID] = {"pid", "Process", COLUMN_ID, .hide_if_same = TRUE},
    [PATH] = {"path", "Path", COLUMN_PATH, .lead = "held by"},
};

typedef struct {
    gint64 count;
    gint64 bytes;
} Size;

typedef struct {
    Size first;
    Size last;
    gint64 net_rises; /* less the falls, since what merely comes and goes rises often too */
} TypeTrend;

/* A series of snapshots of one process. */
typedef struct {
    gint64 length;
    gint64 start_ns;
    GArray *types; /* TypeTrend */
    HeapSnapshot *last;
    Routes *routes; /* made once there is a second */
} Trend;

typedef struct {
    ViewContext context;
    const Process *process;
    /* Only a major collection shows what is really alive, but they may be few and far apart. */
    Trend majors;
    Trend all;
    gint64 minors_in_a_row;
    gint64 most_minors_in_a_row;
    gboolean has_compared;
} Leaks;

static void *start(const ViewContext *context)
{
    Leaks *leaks = g_new0(Leaks, 1);
    leaks->context = *context;
    return leaks;
}

static void trend_clear(Trend *trend)
{
    g_clear_pointer(&trend->types, g_array_unref);
    g_clear_pointer(&trend->last, heap_snapshot_unref);
    g_clear_pointer(&trend->routes, routes_free);
    trend->length = 0;
}

static gint64 trend_span_ns(const Trend *trend)
{
    return trend->length ? trend->last->time_ns - trend->start_ns : 0;
}

static void trend_add(Trend *trend, HeapSnapshot *snapshot, const Symbols *symbols)
{
    /* At shutdown the stacks are gone, so that snapshot is used only if it comes long after the one
     * before it. */
    if (snapshot->is_at_shutdown && trend->length >= 2 &&
        snapshot->time_ns - trend->last->time_ns < trend_span_ns(trend))
        return;
    if (trend->length == 0)
        trend->start_ns = snapshot->time_ns;
    guint type_count = symbols_type_count(symbols);
    g_autofree Size *sizes = g_new0(Size, type_count);
    for (guint32 object = 0; object < snapshot->object_count; object++) {
        if (object_is_surely_alive(snapshot, object)) {
            sizes[snapshot->types[object]].count++;
            sizes[snapshot->types[object]].bytes += heap_object_size(snapshot, object);
        }
    }
    if (trend->length == 0)
        trend->types = dense_new(TypeTrend);
    TypeTrend *types = dense_reserve(trend->types, type_count);
    for (TypeId type = 0; type < type_count; type++) {
        if (trend->length == 0)
            types[type].first = sizes[type];
        else
            types[type].net_rises += (sizes[type].bytes > types[type].last.bytes) -
                                     (sizes[type].bytes < types[type].last.bytes);
        types[type].last = sizes[type];
    }
    if (trend->length++ == 1) {
        g_autoptr(RootPaths) paths = root_paths_new(trend->last);
        trend->routes = routes_new(paths, symbols);
    }
    g_clear_pointer(&trend->last, heap_snapshot_unref);
    trend->last = heap_snapshot_ref(snapshot);
}

static void add_rows(const Leaks *leaks, const Trend *trend)
{
    const Symbols *symbols = leaks->context.profile->symbols;
    g_autoptr(RootPaths) paths = root_paths_new(trend->last);
    g_autofree GrownRoute *routes = routes_compare(trend->routes, paths);
    for (TypeId id = 0; id < trend->types->len; id++) {
        const TypeTrend *type = &g_array_index(trend->types, TypeTrend, id);
        Size growth = {type->last.count - type->first.count, type->last.bytes - type->first.bytes};
        if (growth.bytes <= 0 || routes[id].example == OBJECT_NONE)
            continue;
        /* An array that was only enlarged is not the owner of what it now holds. */
        gint64 held = growth.count > 0 ? routes[id].held_growth_bytes - routes[id].growth_bytes : 0;
        Cell row[COLUMNS] = {
            [TYPE].text = symbols_type(symbols, id)->name,
            [STEADINESS].number = 100 * MAX(type->net_rises, 0) / (trend->length - 1),
            [GROWTH_COUNT].number = growth.count,
            [GROWTH_BYTES].number = growth.bytes,
            [HELD_GROWTH].number = growth.bytes + MAX(held, 0),
            [COUNT].number = type->last.count,
            [BYTES].number = type->last.bytes,
            [SNAPSHOTS].number = trend->length,
            [PID].number = leaks->process->pid,
            [PATH].path = table_own_path(leaks->context.table,
                                         root_paths_describe(paths, routes[id].example, symbols)),
        };
        table_add_row(leaks->context.table, ROW_NONE, row);
    }
}

/* The snapshots after major collections are enough only if they are spread over the run: no half of
 * all snapshots may pass without one. */
static gboolean majors_serve(const Leaks *leaks)
{
    return leaks->majors.length >= 2 && 2 * leaks->most_minors_in_a_row <= leaks->all.length;
}

static void end_process(Leaks *leaks)
{
    const Trend *trend = majors_serve(leaks) ? &leaks->majors : &leaks->all;
    if (trend->length >= 2) {
        add_rows(leaks, trend);
        leaks->has_compared = TRUE;
        profile_remark(
            leaks->context.profile, REMARK_NOTE, EVENT_HEAP, "Growth is over %s%s.",
            phrase_counted(trend->length, "snapshot").text,
            trend == &leaks->majors
                ? " after major collections"
                : ", some after minor collections; what only a stack holds can be missed");
    }
    trend_clear(&leaks->majors);
    trend_clear(&leaks->all);
    leaks->minors_in_a_row = leaks->most_minors_in_a_row = 0;
}

static void consume(void *state, Batch *batch)
{
    Leaks *leaks = state;
    const Profile *profile = leaks->context.profile;
    const Process *process = profile_thread(profile, batch->thread)->process;
    if (process != leaks->process)
        end_process(leaks);
    leaks->process = process;
    if (batch->snapshot->is_major)
        trend_add(&leaks->majors, batch->snapshot, profile->symbols);
    trend_add(&leaks->all, batch->snapshot, profile->symbols);
    leaks->minors_in_a_row = batch->snapshot->is_major ? 0 : leaks->minors_in_a_row + 1;
    leaks->most_minors_in_a_row = MAX(leaks->most_minors_in_a_row, leaks->minors_in_a_row);
}

static void finish(void *state, Table *table)
{
    Leaks *leaks = state;
    end_process(leaks);
    if (!leaks->has_compared)
        profile_remark(leaks->context.profile,
                       leaks->context.is_for_summary ? REMARK_NOTE : REMARK_WARNING, EVENT_HEAP,
                       "Finding leaks takes two or more snapshots of a process. They come with "
                       "collections, so record a longer run; under `jitwick record`, `jitwick ctl "
                       "PID heap` takes one at any time.");
    g_free(leaks);
    table->title = "Types that grew, steadiest first";
    table->group_column = STEADINESS;
    table->sort_column = HELD_GROWTH;
}

static void summarise(const Table *table, Findings *findings)
{
    const Cell *top = table_row(table, 0);
    for (guint32 i = 1; i < table_row_count(table); i++) {
        const Cell *row = table_row(table, i);
        if (row[STEADINESS].number * row[HELD_GROWTH].number >
            top[STEADINESS].number * top[HELD_GROWTH].number)
            top = row;
    }
    g_autofree char *path = g_strjoinv(PATH_SEPARATOR, top[PATH].path);
    findings_add(findings, "%s may leak: %s more over %s, %s with what they hold. Held by %s.",
                 top[TYPE].text, phrase_count(top[GROWTH_COUNT].number).text,
                 phrase_counted(top[SNAPSHOTS].number, "snapshot").text,
                 phrase_bytes(top[HELD_GROWTH].number).text, path);
}

const View leaks_view = {
    .name = "leaks",
    .help = "the types that grew across snapshots, and the path that holds them",
    .needs = EVENT_HEAP,
    .batches = BATCH_SNAPSHOT,
    .columns = columns,
    .column_count = COLUMNS,
    .compared_by = {"growth_bytes"},
    .start = start,
    .consume = consume,
    .finish = finish,
    .summarise = summarise,
    .noise = noise_of_moment,
    .look = {.title = "Leaks", .has_no_top = TRUE, .lists_leaks = TRUE},
};
