/* The alloc, alloc-sites and exceptions views: objects added up by type, and by the method that
 * allocated or threw them. */
#include "analyze/views/by_type.h"

#include "analyze/views/hot_spot.h"
#include "base/phrase.h"

enum {
    TYPE,
    COUNT,
    BYTES,
    METHOD,
    ALLOC_COLUMNS = METHOD,
    SITE_COLUMNS
};
enum {
    THROWER = BYTES,
    THROW_COLUMNS
};

static const Column site_columns[SITE_COLUMNS] = {
    [TYPE] = {"type", "Type", COLUMN_NAME},
    [COUNT] = {"count", "Objects", COLUMN_COUNT},
    [BYTES] = {"bytes", "Bytes", COLUMN_COUNT},
    [METHOD] = {"method", "Method", COLUMN_TEXT},
};

static const Column throw_columns[THROW_COLUMNS] = {
    [TYPE] = {"type", "Type", COLUMN_NAME},
    [COUNT] = {"count", "Thrown", COLUMN_COUNT},
    [THROWER] = {"method", "Method", COLUMN_TEXT},
};

typedef struct {
    gint64 key; /* the type above the method */
    double count;
    double bytes;
} Sum;

typedef struct {
    const Profile *profile;
    GHashTable *sums;
} Sums;

guint by_type_hash_key(const void *key)
{
    return (guint)(*(const guint64 *)key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32);
}

static void *start(const ViewContext *context)
{
    Sums *sums = g_new(Sums, 1);
    *sums = (Sums){context->profile,
                   g_hash_table_new_full(by_type_hash_key, g_int64_equal, g_free, NULL)};
    return sums;
}

gint64 by_type_row_key(const StackEvent *event)
{
    return (gint64)((guint64)event->type << 32 | (event->depth ? event->frames[0] : METHOD_NONE));
}

static void consume(void *state, Batch *batch)
{
    Sums *sums = state;
    const StackEvent *event = batch->stack;
    gint64 key = by_type_row_key(event);
    Sum *sum = g_hash_table_lookup(sums->sums, &key);
    if (!sum) {
        sum = g_new(Sum, 1);
        *sum = (Sum){.key = key};
        g_hash_table_add(sums->sums, sum);
    }
    sum->count += event->count;
    sum->bytes += event->bytes;
}

static void finish(void *state, Table *table)
{
    g_autofree Sums *sums = state;
    gboolean is_throws = table->columns == throw_columns;
    gboolean has_counts = is_throws || !sums->profile->has_uncounted_objects;
    GHashTableIter all;
    g_hash_table_iter_init(&all, sums->sums);
    for (void *next; g_hash_table_iter_next(&all, &next, NULL);) {
        const Sum *sum = next;
        Cell row[SITE_COLUMNS] = {
            [TYPE].text = symbols_type(sums->profile->symbols, (TypeId)(sum->key >> 32))->name,
            [COUNT].number = has_counts ? whole_amount(sum->count) : CELL_NULL,
            [BYTES].number = whole_amount(sum->bytes),
        };
        row[is_throws ? THROWER : METHOD].text =
            symbols_method(sums->profile->symbols, (MethodId)sum->key)->name;
        table_add_row(table, ROW_NONE, row);
    }
    g_hash_table_unref(sums->sums);
    table->title = is_throws                             ? "Exceptions"
                   : table->column_count == SITE_COLUMNS ? "Allocation sites"
                                                         : "Allocated types";
    table->sort_column = table->share_column = is_throws ? COUNT : BYTES;
    table->whole = table_sum(table, table->share_column);
}

static gboolean rests_on_few_samples(const Cell *top, const Profile *profile)
{
    return (guint64)top[BYTES].number / FEWEST_SAMPLES_OF_A_FINDING < profile->bytes_per_stack;
}

static void summarise_types(const Table *table, Findings *findings)
{
    const Cell *top = view_top_row(table, BYTES);
    if (findings->profile->has_sampled_types && rests_on_few_samples(top, findings->profile))
        findings_add(findings, "Allocations took roughly %s, too few samples to rank their types.",
                     phrase_bytes(table->whole).text);
    else
        findings_add(findings, "%s took %s; %s of that is %s.",
                     top[COUNT].number == CELL_NULL
                         ? "Allocations"
                         : phrase_counted(table_sum(table, COUNT), "allocation").text,
                     phrase_bytes(table->whole).text,
                     phrase_share(top[BYTES].number, table->whole).text, top[TYPE].text);
}

static void summarise_sites(const Table *table, Findings *findings)
{
    const Cell *top = view_top_row(table, BYTES);
    if (rests_on_few_samples(top, findings->profile))
        findings_add(findings, "There are too few samples of allocations to rank their sites.");
    else
        findings_add(findings, "%s allocates most: %s of %s.", top[METHOD].text,
                     phrase_bytes(top[BYTES].number).text, top[TYPE].text);
}

static void summarise_throws(const Table *table, Findings *findings)
{
    const Cell *top = view_top_row(table, COUNT);
    findings_add(findings, "%s of %s: %s from %s.", phrase_count(top[COUNT].number).text,
                 phrase_counted(table->whole, "exception").text, top[TYPE].text, top[THROWER].text);
}

const View alloc_view = {
    .name = "alloc",
    .help = "the objects and bytes allocated, by type",
    .needs = EVENT_ALLOC,
    .batches = BATCH_ALLOCATIONS,
    .columns = site_columns,
    .column_count = ALLOC_COLUMNS,
    .compared_by = {"bytes"},
    .start = start,
    .consume = consume,
    .finish = finish,
    .summarise = summarise_types,
};

const View alloc_sites_view = {
    .name = "alloc-sites",
    .help = "the same, by the method that allocated them",
    .needs = EVENT_ALLOC_STACKS,
    .batches = BATCH_ALLOCATION_STACK,
    .columns = site_columns,
    .column_count = SITE_COLUMNS,
    .compared_by = {"bytes"},
    .start = start,
    .consume = consume,
    .finish = finish,
    .summarise = summarise_sites,
};

const View exceptions_view = {
    .name = "exceptions",
    .help = "exceptions, by type and by the method that threw them",
    .needs = EVENT_EXCEPTIONS,
    .batches = BATCH_THROW,
    .columns = throw_columns,
    .column_count = THROW_COLUMNS,
    .compared_by = {"count"},
    .start = start,
    .consume = consume,
    .finish = finish,
    .summarise = summarise_throws,
};
