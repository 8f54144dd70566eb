#include "runtime/jvm/warm/class_sources.h"

#include "base/phrase.h"

#include <string.h>

#define CLASS_SOURCE_JDK "jdk"
#define CLASS_SOURCE_DYNAMIC "dynamic"

enum {
    MOST_SOURCES_SHOWN = 10
};

typedef struct {
    char *name; /* one of the two above, or a location as the JVM gives it */
    gint64 classes;
} ClassSource;

typedef struct {
    gint64 archived;
    gint64 not_archived;
} ClassCounts;

static void clear_source(void *source)
{
    g_free(((ClassSource *)source)->name);
}

static void count_source(GArray *sources, const char *logged)
{
    gboolean is_file = g_regex_match_simple("^(/|(jar|file|nested):)", logged, G_REGEX_RAW, 0);
    const char *name = is_file                            ? logged
                       : g_str_has_prefix(logged, "jrt:") ? CLASS_SOURCE_JDK
                                                          : CLASS_SOURCE_DYNAMIC;
    guint i = 0;
    while (i < sources->len && !g_str_equal(g_array_index(sources, ClassSource, i).name, name))
        i++;
    if (i == sources->len)
        g_array_append_vals(sources, &(ClassSource){.name = g_strdup(name)}, 1);
    g_array_index(sources, ClassSource, i).classes++;
}

/* A line of the log is `NAME source: SOURCE`. `sources` may be NULL. */
static ClassCounts count_classes(const char *log, GArray *sources)
{
    ClassCounts counts = {0};
    const char *key = " source: ";
    for (const char *at = log; (at = strstr(at, key));) {
        at += strlen(key);
        g_autofree char *source = g_strndup(at, strcspn(at, "\n"));
        gboolean is_archived = g_str_has_prefix(source, "shared objects file");
        counts.archived += is_archived;
        counts.not_archived += !is_archived;
        if (sources && !is_archived)
            count_source(sources, source);
    }
    return counts;
}

static int compare_sources(const void *a, const void *b)
{
    gint64 left = ((const ClassSource *)a)->classes;
    gint64 right = ((const ClassSource *)b)->classes;
    return (left < right) - (left > right);
}

static const char *source_in_words(const char *name)
{
    if (g_str_equal(name, CLASS_SOURCE_JDK))
        return "the JDK's modules";
    return g_str_equal(name, CLASS_SOURCE_DYNAMIC) ? "made as the program runs" : name;
}

static Table *summarise_sources(const GArray *sources, WarmResult *result)
{
    static const Column columns[] = {{"classes", NULL, COLUMN_COUNT},
                                     {"source", NULL, COLUMN_NAME}};
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    table->title = "Still from elsewhere";
    for (guint i = 0; i < MIN(sources->len, MOST_SOURCES_SHOWN); i++) {
        const ClassSource *source = &g_array_index(sources, ClassSource, i);
        const char *words = warm_result_text(result, "%s", source_in_words(source->name));
        table_add_row(table, ROW_NONE, (Cell[]){{.number = source->classes}, {.text = words}});
    }
    if (sources->len > MOST_SOURCES_SHOWN) {
        const char *words =
            warm_result_text(result, "and %s, which --format json lists",
                             phrase_counted(sources->len - MOST_SOURCES_SHOWN, "more place").text);
        table_add_row(table, ROW_NONE, (Cell[]){{.number = CELL_NULL}, {.text = words}});
    }
    return table;
}

static Table *list_sources(const GArray *sources, WarmResult *result)
{
    static const Column columns[] = {{"source", NULL, COLUMN_NAME},
                                     {"classes", NULL, COLUMN_COUNT}};
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < sources->len; i++) {
        const ClassSource *source = &g_array_index(sources, ClassSource, i);
        const char *name = warm_result_text(result, "%s", source->name);
        table_add_row(table, ROW_NONE, (Cell[]){{.text = name}, {.number = source->classes}});
    }
    return table;
}

gint64 class_sources_add_to_result(const char *log_before, const char *log_after,
                                   WarmResult *result)
{
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(ClassSource));
    g_array_set_clear_func(sources, clear_source);
    ClassCounts before = count_classes(log_before, NULL);
    ClassCounts after = count_classes(log_after, sources);
    g_array_sort(sources, compare_sources);
    warm_result_add_figure(result, (WarmFigure){
                                       .key = "classes_archived",
                                       .title = "Classes from archive",
                                       .before = before.archived,
                                       .after = after.archived,
                                   });
    warm_result_add_figure(result, (WarmFigure){
                                       .key = "classes_not_archived",
                                       .title = "  from elsewhere",
                                       .before = before.not_archived,
                                       .after = after.not_archived,
                                   });
    warm_result_add_detail(
        result, (WarmDetail){.key = "not_archived", .table = list_sources(sources, result)});
    result->left_over = summarise_sources(sources, result);
    return after.archived;
}
