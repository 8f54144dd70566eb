#include "runtime/mono/warm/outcome.h"

#include "base/phrase.h"
#include "base/plain.h"

static const struct {
    const char *key;
    const char *words;
} reasons[JITTED_REASON_COUNT] = {
    [JITTED_WRAPPER] = {"wrapper",
                        "the runtime's wrappers, which Mono precompiles only in full AOT"},
    [JITTED_DYNAMIC] = {"dynamic", "code that the program makes as it runs"},
    [JITTED_OVER_ARRAY] =
        {"over-array", "generic instances that no profile can name, as over arrays or pointers"},
    [JITTED_NO_HOLDER] =
        {"no-holder",
         "generic instances that Mono would put only in an image that loads too early for them"},
    [JITTED_NO_IMAGE] = {"no-image", "in assemblies that have no image"},
    [JITTED_NOT_PROFILED] = {"not-profiled", "not in the profile"},
    [JITTED_REFUSED] = {"refused", "left out by Mono's compiler"},
    [JITTED_WOULD_DIFFER] = {"would-differ", "would not do quite the same if precompiled"},
    [JITTED_LOADS_ASSEMBLY] = {"loads-assembly", "the first to need another assembly"},
    [JITTED_IMAGE_UNUSED] = {"image-unused",
                             "precompiled, but used where images are not, as in another AppDomain"},
};

void mono_outcome_clear(MonoOutcome *outcome)
{
    g_clear_pointer(&outcome->images, g_ptr_array_unref);
    g_clear_pointer(&outcome->jitted, g_array_unref);
}

typedef struct {
    gint64 methods;
    gint64 jit_ns;
} Tally;

static Tally tally(const MonoOutcome *outcome, JitReason reason)
{
    Tally sum = {0};
    for (guint i = 0; i < outcome->jitted->len; i++) {
        const JittedMethod *method = &g_array_index(outcome->jitted, JittedMethod, i);
        sum.methods += method->reason == reason;
        sum.jit_ns += method->reason == reason ? method->jit_ns : 0;
    }
    return sum;
}

static Table *summarise_images(const MonoOutcome *outcome, WarmResult *result)
{
    static const Column columns[] = {
        {"methods", "Methods", COLUMN_COUNT}, {"instances", "Instances", COLUMN_COUNT},
        {"bytes", "Size", COLUMN_COUNT},      {"pages", "Pages", COLUMN_TEXT},
        {"image", "Image", COLUMN_NAME},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < outcome->images->len; i++) {
        const ImageResult *image = outcome->images->pdata[i];
        if (image->failure) {
            const char *words =
                warm_result_text(result, "%s: none, because %s", image->name, image->failure);
            Cell none = {.number = CELL_NULL};
            table_add_row(table, ROW_NONE,
                          (Cell[]){none, none, none, {.text = ""}, {.text = words}});
            continue;
        }
        Cell row[] = {
            {.number = image->methods},
            {.number = image->instances},
            {.number = image->bytes},
            {.text = warm_result_text(result, "%u -> %u", image->unordered_pages, image->pages)},
            {.text = warm_result_text(result, "%s: loads; %s", image->name,
                                      image->is_whole ? "whole" : "what was used")},
        };
        table_add_row(table, ROW_NONE, row);
    }
    return table;
}

static Table *list_images(const MonoOutcome *outcome, WarmResult *result)
{
    static const Column columns[] = {
        {"assembly", NULL, COLUMN_NAME},   {"path", NULL, COLUMN_TEXT},
        {"loads", NULL, COLUMN_FLAG},      {"failure", NULL, COLUMN_TEXT},
        {"whole", NULL, COLUMN_FLAG},      {"methods", NULL, COLUMN_COUNT},
        {"instances", NULL, COLUMN_COUNT}, {"bytes", NULL, COLUMN_COUNT},
        {"pages", NULL, COLUMN_COUNT},     {"unordered_pages", NULL, COLUMN_COUNT},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < outcome->images->len; i++) {
        const ImageResult *image = outcome->images->pdata[i];
        Cell row[] = {
            {.text = image->name},
            {.text = image->path},
            {.number = !image->failure},
            {.text = image->failure ? warm_result_text(result, "%s", image->failure) : NULL},
            {.number = image->is_whole},
            {.number = image->methods},
            {.number = image->instances},
            {.number = image->bytes},
            {.number = image->pages},
            {.number = image->unordered_pages},
        };
        table_add_row(table, ROW_NONE, row);
    }
    return table;
}

static Table *summarise_jitted(const MonoOutcome *outcome, WarmResult *result)
{
    static const Column columns[] = {
        {"methods", NULL, COLUMN_COUNT},
        {"jit_ns", NULL, COLUMN_TIME},
        {"reason", NULL, COLUMN_NAME},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    table->title = warm_result_text(result, "Still JITted (%s/" WARM_JITTED_LIST " names each)",
                                    result->folder);
    for (JitReason reason = 0; reason < JITTED_REASON_COUNT; reason++) {
        Tally sum = tally(outcome, reason);
        Cell row[] = {
            {.number = sum.methods}, {.number = sum.jit_ns}, {.text = reasons[reason].words}};
        if (sum.methods)
            table_add_row(table, ROW_NONE, row);
    }
    return table;
}

static Table *list_jitted(const MonoOutcome *outcome)
{
    static const Column columns[] = {
        {"method", NULL, COLUMN_NAME},
        {"reason", NULL, COLUMN_TEXT},
        {"jit_ns", NULL, COLUMN_TIME},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < outcome->jitted->len; i++) {
        const JittedMethod *method = &g_array_index(outcome->jitted, JittedMethod, i);
        Cell row[] = {{.text = method->name},
                      {.text = reasons[method->reason].key},
                      {.number = method->jit_ns}};
        table_add_row(table, ROW_NONE, row);
    }
    return table;
}

static void add_jitted(const MonoOutcome *outcome, WarmResult *result)
{
    warm_result_add_figure(result, (WarmFigure){
                                       .key = "methods_jitted",
                                       .title = "Methods JITted",
                                       .before = outcome->before.methods_jitted,
                                       .after = outcome->after.methods_jitted,
                                   });
    warm_result_add_figure(result, (WarmFigure){
                                       .key = "jit_ns",
                                       .title = "  their time",
                                       .unit = UNIT_NANOSECONDS,
                                       .before = outcome->before.jit_ns,
                                       .after = outcome->after.jit_ns,
                                   });
    warm_result_add_detail(result,
                           (WarmDetail){.key = "still_jitted", .table = list_jitted(outcome)});
    result->left_over = summarise_jitted(outcome, result);
}

static WarmFigure count_pages(const MonoOutcome *outcome)
{
    WarmFigure pages = {.key = "pages", .title = "Code pages touched"};
    for (guint i = 0; i < outcome->images->len; i++) {
        const ImageResult *image = outcome->images->pdata[i];
        pages.before += image->failure ? 0 : image->unordered_pages;
        pages.after += image->failure ? 0 : image->pages;
    }
    return pages;
}

void mono_outcome_add_to_result(const MonoOutcome *outcome, WarmResult *result)
{
    result->made = summarise_images(outcome, result);
    warm_result_add_detail(result,
                           (WarmDetail){.key = "images", .table = list_images(outcome, result)});
    if (outcome->jitted)
        add_jitted(outcome, result);
    warm_result_add_figure(result, (WarmFigure){
                                       .key = "bytes",
                                       .title = "Size of images",
                                       .unit = UNIT_BYTES,
                                       .before = outcome->before.image_bytes,
                                       .after = outcome->after.image_bytes,
                                   });
    warm_result_add_figure(result, count_pages(outcome));
}

void mono_outcome_write_jitted(const MonoOutcome *outcome, FILE *file)
{
    for (JitReason reason = 0; reason < JITTED_REASON_COUNT; reason++) {
        Tally sum = tally(outcome, reason);
        if (sum.methods)
            write_line(file, "%s: %s", phrase_counted(sum.methods, "method").text,
                       reasons[reason].words);
        for (guint i = 0; i < outcome->jitted->len; i++) {
            const JittedMethod *method = &g_array_index(outcome->jitted, JittedMethod, i);
            if (method->reason == reason)
                write_line(file, "%9s ms  %s", phrase_milliseconds(method->jit_ns).text,
                           method->name);
        }
        fputs(sum.methods ? "\n" : "", file);
    }
}
