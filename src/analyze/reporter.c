#include "analyze/reporter.h"

#include "analyze/own_time.h"
#include "analyze/view.h"
#include "model/arrange.h"
#include "model/error.h"

typedef struct {
    const View *view;
    void *state; /* NULL once finished */
} Analysis;

struct Reporter {
    const Query *query;
    Profile *profile;
    gboolean is_summary;
    GArray *analyses;
    const char *sort_key;
    OwnTime *own_time;
    Selection *selection;
    EventSink sink;
};

static Analysis *analysis_at(const Reporter *reporter, guint index)
{
    return &g_array_index(reporter->analyses, Analysis, index);
}

static void send_to_analyses(void *state, Batch *batch)
{
    Reporter *reporter = state;
    for (guint i = 0; i < reporter->analyses->len; i++) {
        const Analysis *analysis = analysis_at(reporter, i);
        if (analysis->view->batches & batch->kind)
            analysis->view->consume(analysis->state, batch);
    }
}

static gboolean choose_views(Reporter *reporter, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, SUMMARY_VIEW);
    for (const View *const *view = views; *view; view++)
        g_ptr_array_add(names, (void *)(*view)->name);
    int chosen = choose_name("view", reporter->query->view, (const char **)names->pdata, names->len,
                             sizeof(char *), error);
    reporter->is_summary = chosen == 0;
    for (int i = 0; views[i]; i++) {
        if (reporter->is_summary ? views[i]->summarise != NULL : chosen == i + 1)
            g_array_append_val(reporter->analyses, ((Analysis){views[i], NULL}));
    }
    return chosen >= 0;
}

static gboolean check_columns(Reporter *reporter, GError **error)
{
    const Query *query = reporter->query;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    gboolean has_depth = FALSE;
    for (guint i = 0; i < reporter->analyses->len; i++) {
        const View *view = analysis_at(reporter, i)->view;
        for (const Column *column = view->columns; column < view->columns + view->column_count;
             column++) {
            if (column->type == COLUMN_DEPTH)
                has_depth = TRUE;
            else if (!g_ptr_array_find_with_equal_func(keys, column->key, g_str_equal, NULL))
                g_ptr_array_add(keys, (void *)column->key);
        }
    }
    if (query->depth != DEPTH_DEFAULT && !has_depth)
        return fail_usage(error, "--depth is for trees, and the %s view is not one", query->view);
    if (!query->sort)
        return TRUE;
    /* `self` will do for self_ns. */
    g_autofree char *with_unit = g_strconcat(query->sort, "_ns", NULL);
    gboolean lacks_unit = g_ptr_array_find_with_equal_func(keys, with_unit, g_str_equal, NULL);
    int chosen = choose_name("column", lacks_unit ? with_unit : query->sort,
                             (const char **)keys->pdata, keys->len, sizeof(char *), error);
    reporter->sort_key = chosen >= 0 ? keys->pdata[chosen] : NULL;
    return chosen >= 0;
}

Reporter *reporter_new(const Query *query, Profile *profile, GError **error)
{
    g_autoptr(Reporter) reporter = g_new(Reporter, 1);
    *reporter = (Reporter){query, profile, .analyses = g_array_new(FALSE, FALSE, sizeof(Analysis))};
    if (!choose_views(reporter, error) || !check_columns(reporter, error))
        return NULL;
    ViewContext context = {profile, query->match, query->depth};
    EventSink analyses = {0, send_to_analyses, reporter};
    for (guint i = 0; i < reporter->analyses->len; i++) {
        Analysis *analysis = analysis_at(reporter, i);
        analysis->state = analysis->view->start(&context);
        analyses.wanted |= analysis->view->batches;
    }
    reporter->own_time = own_time_new(profile, query->raw_times, analyses);
    reporter->selection =
        selection_new(&query->criteria, profile, own_time_sink(reporter->own_time));
    reporter->sink = selection_sink(reporter->selection);
    return g_steal_pointer(&reporter);
}

static Table *finish_analysis(Analysis *analysis)
{
    Table *table = table_new(analysis->view->columns, analysis->view->column_count);
    table->view = analysis->view->name;
    analysis->view->finish(g_steal_pointer(&analysis->state), table);
    return table;
}

void reporter_free(Reporter *reporter)
{
    for (guint i = 0; i < reporter->analyses->len; i++) {
        if (analysis_at(reporter, i)->state)
            table_free(finish_analysis(analysis_at(reporter, i)));
    }
    g_array_unref(reporter->analyses);
    g_clear_pointer(&reporter->selection, selection_free);
    g_clear_pointer(&reporter->own_time, own_time_free);
    g_free(reporter);
}

const EventSink *reporter_sink(const Reporter *reporter)
{
    return &reporter->sink;
}

static gboolean check_events(const Reporter *reporter, GError **error)
{
    const View *view = analysis_at(reporter, 0)->view;
    EventSet recorded = reporter->profile->events;
    /* With nothing known to be recorded, the warnings about the damage are the better answer. */
    if (reporter->is_summary || (view->needs & recorded) ||
        (!recorded && reporter->profile->losses))
        return TRUE;
    return fail(error, "the %s view needs events that were not recorded (%s); the recording has %s",
                view->name, event_list(view->needs).text,
                recorded ? event_list(recorded).text : "none");
}

static void add_table(const Reporter *reporter, Analysis *analysis, Report *report)
{
    const Query *query = reporter->query;
    const View *view = analysis->view;
    Table *table = finish_analysis(analysis);
    int sort_column = reporter->sort_key ? table_find_column(table, reporter->sort_key) : -1;
    table_arrange(table, sort_column >= 0 ? (guint)sort_column : table->sort_column,
                  view->applies_match ? NULL : query->match, query->limit);
    g_ptr_array_add(report->tables, table);
    report->topic |= view->needs;
    if (report->findings && table_row_count(table) > 0)
        view->summarise(table, reporter->profile, report->findings);
}

Report *reporter_finish(Reporter *reporter, GError **error)
{
    if (!check_events(reporter, error) || !selection_check(reporter->selection, error))
        return NULL;
    own_time_remark(reporter->own_time);
    Report *report = g_new(Report, 1);
    *report =
        (Report){reporter->query->view, reporter->profile, reporter->is_summary ? TOPIC_ALL : 0,
                 g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
                 reporter->is_summary ? g_ptr_array_new_with_free_func(g_free) : NULL};
    for (guint i = 0; i < reporter->analyses->len; i++) {
        Analysis *analysis = analysis_at(reporter, i);
        if (!reporter->is_summary || (analysis->view->needs & reporter->profile->events))
            add_table(reporter, analysis, report);
    }
    return report;
}
