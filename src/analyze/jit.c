/* The jit view: what each method cost to compile. */
#include "analyze/view.h"
#include "model/dense.h"
#include "model/phrase.h"

enum {
    METHOD,
    COMPILES,
    SELF,
    TOTAL,
    CODE_BYTES,
    FAILURES,
    PRECOMPILED,
    ASSEMBLY,
    COLUMNS
};

static const Column columns[COLUMNS] = {
    [METHOD] = {"method", "Method", COLUMN_NAME},
    [COMPILES] = {"compiles", "Compiles", COLUMN_COUNT},
    [SELF] = {"self_ns", "Self ms", COLUMN_TIME},
    [TOTAL] = {"total_ns", "Total ms", COLUMN_TIME},
    [CODE_BYTES] = {"code_bytes", "Code bytes", COLUMN_COUNT},
    [FAILURES] = {"failures", "Failed", COLUMN_COUNT, TRUE},
    [PRECOMPILED] = {"precompiled_loads", "Precompiled", COLUMN_COUNT, TRUE},
    [ASSEMBLY] = {"assembly", NULL, COLUMN_TEXT},
};

typedef struct {
    Cell cells[COLUMNS];
} Row;

typedef struct {
    const Symbols *symbols;
    GArray *rows; /* by MethodId */
} JitTimes;

static void *start(const ViewContext *context)
{
    JitTimes *times = g_new(JitTimes, 1);
    *times = (JitTimes){context->profile->symbols, dense_new(Row)};
    return times;
}

static void consume(void *state, Batch *batch)
{
    JitTimes *times = state;
    const CompileEvent *event = batch->compile;
    Cell *row = dense_at(times->rows, Row, event->method)->cells;
    if (event->outcome == COMPILE_PRECOMPILED) {
        row[PRECOMPILED].number++;
        return;
    }
    row[COMPILES].number++;
    row[FAILURES].number += event->outcome == COMPILE_FAILED;
    row[SELF].number += event->self_ns;
    row[TOTAL].number += event->inside_itself ? 0 : event->total_ns;
    row[CODE_BYTES].number += event->code_bytes;
}

static void finish(void *state, Table *table)
{
    JitTimes *times = state;
    for (MethodId id = 0; id < times->rows->len; id++) {
        Cell *row = g_array_index(times->rows, Row, id).cells;
        if (!row[COMPILES].number && !row[PRECOMPILED].number)
            continue;
        row[METHOD].text = symbols_method(times->symbols, id)->name;
        row[ASSEMBLY].text = symbols_method(times->symbols, id)->assembly;
        /* The compile around it may have been cut off, by a time range or by death. */
        row[TOTAL].number = MAX(row[TOTAL].number, row[SELF].number);
        table_add_row(table, ROW_NONE, row);
    }
    table->title = "Compiled methods";
    table->sort_column = table->share_column = SELF;
    table->whole = table_sum(table, SELF);
    g_array_unref(times->rows);
    g_free(times);
}

static const char *costliest_assembly(const Table *table, gint64 *highest_ns)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const char *costliest = "";
    *highest_ns = 0;
    for (guint32 i = 0; i < table_row_count(table); i++) {
        const Cell *row = table_row(table, i);
        gint64 *sum = g_hash_table_lookup(sums, row[ASSEMBLY].text);
        if (!sum)
            g_hash_table_insert(sums, (void *)row[ASSEMBLY].text, sum = g_new0(gint64, 1));
        if ((*sum += row[SELF].number) > *highest_ns) {
            *highest_ns = *sum;
            costliest = row[ASSEMBLY].text;
        }
    }
    return costliest;
}

static void summarise(const Table *table, Findings *findings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s took %s, %s of the run",
                    phrase_counted(table_sum(table, COMPILES), "compile").text,
                    phrase_duration(table->whole).text,
                    phrase_share(table->whole, findings->span_ns).text);
    gint64 assembly_ns;
    const char *assembly = costliest_assembly(table, &assembly_ns);
    if (*assembly)
        g_string_append_printf(text, "; %s of that is for %s",
                               phrase_share(assembly_ns, table->whole).text, assembly);
    g_string_append_c(text, '.');
    gint64 loads = table_sum(table, PRECOMPILED);
    if (loads)
        g_string_append_printf(text, " %s came precompiled.", phrase_counted(loads, "method").text);
    findings_add(findings, "%s%s", text->str,
                 findings->profile->events & TOPIC_CALLS ? " Recording calls adds to this." : "");

    const Cell *failed = view_top_row(table, FAILURES);
    if (failed[FAILURES].number)
        findings_add(findings, "%s failed, such as that of %s.",
                     phrase_counted(table_sum(table, FAILURES), "compile").text,
                     failed[METHOD].text);
}

const View jit_view = {
    .name = "jit",
    .help = "what each method cost to compile",
    .needs = EVENT_JIT,
    .batches = BATCH_COMPILE,
    .columns = columns,
    .column_count = COLUMNS,
    .start = start,
    .consume = consume,
    .finish = finish,
    .summarise = summarise,
};
