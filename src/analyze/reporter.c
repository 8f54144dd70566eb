#include "analyze/reporter.h"

#include "analyze/arrange.h"
#include "analyze/calls/own_time.h"
#include "analyze/views/all.h"
#include "analyze/whole_objects.h"
#include "base/error.h"

typedef struct {
    const View *view;
    /* The view's own, or for a tree, those of the measures that it may be weighed by. */
    EventSet needs;
    unsigned batches;
    void *state; /* NULL once finished */
    Table *table;
} Analysis;

struct Reporter {
    const Query *query;
    Profile *profile;
    gboolean is_summary;
    GArray *analyses;
    ViewList measures; /* for a tree: the one that --by names, or else all */
    WholeObjects *whole_objects;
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
        if (analysis->batches & batch->kind)
            analysis->view->consume(analysis->state, batch);
    }
    sink_send(&reporter->query->listener, *batch);
}

static gboolean belongs_in_summary(const View *view, const Query *query)
{
    /* Collections and snapshots belong to no thread. */
    if (query->criteria.threads && (view->batches & BATCHES_OF_A_PROCESS))
        return FALSE;
    return query->wants_every_list ? !view->is_tree : view->summarise != NULL;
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
        if (reporter->is_summary ? belongs_in_summary(views[i], reporter->query) : chosen == i + 1)
            g_array_append_val(reporter->analyses, ((Analysis){.view = views[i]}));
    }
    return chosen >= 0;
}

static void find_needs(Analysis *analysis, const ViewList *measures)
{
    analysis->needs = analysis->view->needs;
    analysis->batches = analysis->view->batches;
    for (guint i = 0; analysis->view->is_tree && i < measures->count; i++) {
        analysis->needs |= measures->at[i]->measure->event;
        analysis->batches |= measures->at[i]->measure->batch;
    }
}

static gboolean check_options(const Reporter *reporter, GError **error)
{
    const Query *query = reporter->query;
    Analysis first = *analysis_at(reporter, 0);
    find_needs(&first, &reporter->measures);
    unsigned batches = reporter->is_summary ? ~0U : first.batches;
    if (!first.view->is_tree && (query->depth != DEPTH_DEFAULT || query->measure))
        return fail_usage(error, "%s is for trees, and the %s view is not one",
                          query->measure ? "--by" : "--depth", query->view);
    if (query->raw_times && !own_time_check_raw(query->view, batches, error))
        return FALSE;
    if (query->criteria.snapshot && (!first.view->takes_snapshot_number || reporter->is_summary))
        return fail_usage(error, "--snapshot is for the heap view");
    if (query->criteria.threads && !reporter->is_summary && (batches & BATCHES_OF_A_PROCESS))
        return fail(error, "the %s view is of whole processes, so --thread cannot be applied",
                    query->view);
    return TRUE;
}

static gboolean choose_measure(Reporter *reporter, GError **error)
{
    if (!reporter->query->measure)
        return TRUE;
    const View *view =
        view_list_choose_measure(&reporter->measures, reporter->query->measure, error);
    reporter->measures = (ViewList){.at = {view}, .count = 1};
    return view != NULL;
}

static gboolean check_sort(const Reporter *reporter, GError **error)
{
    const char *typed = reporter->query->sort;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (guint i = 0; typed && i < reporter->analyses->len; i++) {
        const Table *table = analysis_at(reporter, i)->table;
        if (table_find_typed_column(table, typed) >= 0)
            return TRUE;
        for (guint column = 0; column < table->column_count; column++) {
            const char *key = table->columns[column].key;
            if (table_find_typed_column(table, key) >= 0 &&
                !g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL))
                g_ptr_array_add(keys, (void *)key);
        }
    }
    return !typed || choose_name("column", typed, (const char **)keys->pdata, keys->len,
                                 sizeof(char *), error) >= 0;
}

static void finish_analysis(Analysis *analysis)
{
    if (analysis->state)
        analysis->view->finish(g_steal_pointer(&analysis->state), analysis->table);
}

static void clear_analysis(void *data)
{
    Analysis *analysis = data;
    finish_analysis(analysis);
    g_clear_pointer(&analysis->table, table_free);
}

static void start_analysis(const Reporter *reporter, Analysis *analysis)
{
    const Query *query = reporter->query;
    const View *view = analysis->view;
    find_needs(analysis, &reporter->measures);
    analysis->table = table_new(view->columns, view->column_count);
    analysis->table->view = view->name;
    analysis->table->topic = analysis->needs;
    analysis->state = view->start(&(ViewContext){
        .profile = reporter->profile,
        .table = analysis->table,
        .match = query->match,
        .depth = query->depth,
        .measures = &reporter->measures,
        .is_for_summary = reporter->is_summary,
        .wants_every_row = query->wants_every_list,
    });
}

Reporter *reporter_new(const Query *query, Profile *profile, GError **error)
{
    g_autoptr(Reporter) reporter = g_new(Reporter, 1);
    *reporter = (Reporter){
        .query = query,
        .profile = profile,
        .analyses = g_array_new(FALSE, FALSE, sizeof(Analysis)),
        .measures = views_with_measures(),
    };
    g_array_set_clear_func(reporter->analyses, clear_analysis);
    if (!choose_views(reporter, error) || !check_options(reporter, error) ||
        !choose_measure(reporter, error))
        return NULL;
    EventSink analyses = {
        .wanted = query->listener.wanted, .consume = send_to_analyses, .state = reporter};
    for (guint i = 0; i < reporter->analyses->len; i++) {
        start_analysis(reporter, analysis_at(reporter, i));
        analyses.wanted |= analysis_at(reporter, i)->batches;
    }
    if (!check_sort(reporter, error))
        return NULL;
    reporter->whole_objects = whole_objects_new(profile, analyses);
    reporter->own_time =
        own_time_new(profile, query->raw_times, whole_objects_sink(reporter->whole_objects));
    reporter->selection =
        selection_new(&query->criteria, profile, own_time_sink(reporter->own_time));
    reporter->sink = selection_sink(reporter->selection);
    return g_steal_pointer(&reporter);
}

void reporter_free(Reporter *reporter)
{
    g_array_unref(reporter->analyses);
    g_clear_pointer(&reporter->selection, selection_free);
    g_clear_pointer(&reporter->own_time, own_time_free);
    g_clear_pointer(&reporter->whole_objects, whole_objects_free);
    g_free(reporter);
}

const EventSink *reporter_sink(const Reporter *reporter)
{
    return &reporter->sink;
}

static gboolean check_events(const Reporter *reporter, GError **error)
{
    const Analysis *analysis = analysis_at(reporter, 0);
    const Profile *profile = reporter->profile;
    /* With nothing known to be recorded, the warnings about the damage are the better answer. */
    if (reporter->is_summary || (!profile->events && profile->losses))
        return TRUE;
    g_autofree char *subject = g_strdup_printf("the %s view", analysis->view->name);
    return profile_check_events(profile, analysis->needs, subject, error);
}

/* --thread cannot be applied to events whose threads were not recorded. A summary leaves the views
 * of those out, and any other report fails. */
static gboolean check_threads(Reporter *reporter, GError **error)
{
    for (guint i = reporter->analyses->len; i-- > 0;) {
        const Analysis *analysis = analysis_at(reporter, i);
        const Threadless *words = &analysis->view->threadless;
        EventSet lost = selection_threadless(reporter->selection) & analysis->needs;
        if (!lost || words->is_harmless)
            continue;
        const char *cause =
            words->cause ? words->cause : "the recording has no threads for these events";
        if (!reporter->is_summary)
            return fail(error, "%s, so --thread cannot be applied", cause);
        profile_remark(reporter->profile, REMARK_WARNING, TOPIC_ALL, "%s, so %s are left out",
                       cause, words->noun ? words->noun : event_list(lost).text);
        g_array_remove_index(reporter->analyses, i);
    }
    return TRUE;
}

/* A summary of a time range leaves out the views whose events have no times. If that is all of
 * them, none is removed, and the selection refuses the range. */
static void skip_untimed_views(Reporter *reporter)
{
    unsigned untimed = selection_untimed(reporter->selection);
    if (!(reporter->profile->events & ~(EventSet)EVENTS_WITHOUT_TIME))
        return;
    for (guint i = reporter->analyses->len; i-- > 0;) {
        const View *view = analysis_at(reporter, i)->view;
        if (!(view->batches & untimed))
            continue;
        profile_remark(reporter->profile, REMARK_WARNING, TOPIC_ALL,
                       "the %s view is left out, since its counts have no times to choose by",
                       view->name);
        g_array_remove_index(reporter->analyses, i);
    }
    selection_narrow(reporter->selection, 0);
}

static void add_table(const Reporter *reporter, Analysis *analysis, Report *report)
{
    const Query *query = reporter->query;
    Table *table = g_steal_pointer(&analysis->table);
    int sort_column = query->sort ? table_find_typed_column(table, query->sort) : -1;
    if (sort_column >= 0)
        table->group_column = COLUMN_NONE;
    table_arrange(table, sort_column >= 0 ? (guint)sort_column : table->sort_column,
                  analysis->view->applies_match ? NULL : query->match, query->limit);
    g_ptr_array_add(report->tables, table);
    report->topic |= table->topic;

    /* Findings are about whole tables, and so beside the point where -m picks rows. */
    if (!reporter->is_summary || query->match || query->keeps_empty_views ||
        !analysis->view->summarise)
        return;
    const Profile *profile = reporter->profile;
    gint64 range_ns = MIN(query->criteria.to_ns, profile->duration_ns) - query->criteria.from_ns;
    gint64 span_ns = MIN(range_ns, profile->duration_ns - profile->paused_ns);
    guint earlier = report->findings->len;
    analysis->view->summarise(
        table, &(Findings){.profile = profile, .span_ns = span_ns, .sentences = report->findings});
    table->finding_count = report->findings->len - earlier;
}

Report *reporter_finish(Reporter *reporter, GError **error)
{
    if (reporter->is_summary)
        skip_untimed_views(reporter);
    if (!check_events(reporter, error) || !selection_check(reporter->selection, error) ||
        !check_threads(reporter, error))
        return NULL;
    own_time_remark(reporter->own_time);
    gboolean is_summary = reporter->is_summary;
    for (guint i = 0; i < reporter->analyses->len; i++) {
        Analysis *analysis = analysis_at(reporter, i);
        if (!is_summary || (analysis->view->needs & reporter->profile->events) ||
            table_row_count(analysis->table) > 0)
            finish_analysis(analysis);
    }
    /* The sort column is checked again, because a tree only now knows its columns. */
    if (!check_sort(reporter, error))
        return NULL;
    const Criteria *criteria = &reporter->query->criteria;
    if (is_summary && (criteria->from_ns > 0 || criteria->to_ns < G_MAXINT64))
        profile_remark(reporter->profile, REMARK_NOTE, TOPIC_ALL,
                       "\"The run\" is the part of it that --from and --to choose.");
    Report *report = g_new(Report, 1);
    *report = (Report){
        .view = reporter->query->view,
        .profile = reporter->profile,
        .topic = is_summary ? TOPIC_ALL : 0,
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
        .findings = is_summary ? g_ptr_array_new_with_free_func(g_free) : NULL,
    };
    for (guint i = 0; i < reporter->analyses->len; i++) {
        Analysis *analysis = analysis_at(reporter, i);
        if (!is_summary || table_row_count(analysis->table) > 0 ||
            (reporter->query->keeps_empty_views && !analysis->state))
            add_table(reporter, analysis, report);
    }
    return report;
}

EventSet reporter_topic_of_failure(const Reporter *reporter)
{
    return TOPIC_GENERAL | (reporter->is_summary ? 0 : analysis_at(reporter, 0)->needs);
}
