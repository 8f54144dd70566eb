#include "write/export/methods_txt.h"

#include "base/phrase.h"

typedef struct {
    guint process;
    gint64 time_ns;
    /* Orders lines of the same time: ends first, the innermost ahead; then begins, the outermost
     * ahead. */
    gint64 tie;
    MethodId method;
    const char *word;
} Line;

static void consume(void *state, Batch *batch)
{
    MethodsTxt *log = state;
    const CompileEvent *compile = batch->compile;
    if ((compile->outcome != COMPILE_DONE && compile->outcome != COMPILE_FAILED) ||
        compile->total_ns == CELL_NULL)
        return;
    const Process *process = profile_thread(log->profile, batch->thread)->process;
    guint index = 0;
    g_ptr_array_find(log->profile->processes, process, &index);
    gint64 start_ns = MAX(batch->time_ns - process->start_ns, 0);
    Line lines[] = {
        {index, start_ns, compile->depth, compile->method, " begin"},
        {index, start_ns + MAX(compile->total_ns, 1), -1 - (gint64)compile->depth, compile->method,
         compile->outcome == COMPILE_FAILED ? "failed" : "  done"},
    };
    g_array_append_vals(log->lines, lines, G_N_ELEMENTS(lines));
}

void methods_txt_start(MethodsTxt *log, const Profile *profile)
{
    *log = (MethodsTxt){.sink = {BATCH_COMPILE, consume, log},
                        .profile = profile,
                        .lines = g_array_new(FALSE, FALSE, sizeof(Line))};
}

void methods_txt_clear(MethodsTxt *log)
{
    g_array_unref(log->lines);
}

static int compare_lines(const void *a, const void *b)
{
    const Line *left = a;
    const Line *right = b;
    gint64 order = left->process != right->process   ? (gint64)left->process - right->process
                   : left->time_ns != right->time_ns ? left->time_ns - right->time_ns
                                                     : left->tie - right->tie;
    return (order > 0) - (order < 0);
}

GString *methods_txt_finish(MethodsTxt *log)
{
    g_array_sort(log->lines, compare_lines);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < log->lines->len; i++) {
        const Line *line = &g_array_index(log->lines, Line, i);
        g_autofree char *name =
            printable(symbols_method(log->profile->symbols, line->method)->name);
        g_string_append_printf(text, "JIT method %s: %s elapsed: %" G_GINT64_FORMAT "s:%d::%d\n",
                               line->word, name, line->time_ns / 1000000000,
                               (int)(line->time_ns / 1000000 % 1000),
                               (int)(line->time_ns % 1000000));
    }
    return text;
}
