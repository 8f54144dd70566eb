#include "analyze/survey.h"

#include "analyze/compile_spans.h"
#include "model/arrange.h"

static void listen_in(void *state, Batch *batch)
{
    Survey *survey = state;
    if (batch->kind == BATCH_COMPILE)
        compile_spans_add(survey->compile_spans, survey->profile->symbols, batch);
    else
        tree_analysis_consume(survey->trees, batch);
}

Survey *survey_new(const char *name, const Query *query, gboolean is_to_be_compared, GError **error)
{
    g_autoptr(Survey) survey = g_new(Survey, 1);
    *survey = (Survey){name, .profile = profile_new(), .compile_spans = compile_spans_new()};
    survey->query = (Query){SUMMARY_VIEW,
                            query->criteria,
                            .limit = NO_LIMIT,
                            .depth = DEPTH_DEFAULT,
                            .raw_times = query->raw_times,
                            .keeps_empty_views = is_to_be_compared,
                            .wants_every_list = !is_to_be_compared,
                            .listener = {TREE_BATCHES | BATCH_COMPILE, listen_in, survey}};
    survey->trees = tree_analysis_start(&(ViewContext){survey->profile});
    survey->trees->keeps_threads_apart = TRUE;
    survey->reporter = reporter_new(&survey->query, survey->profile, error);
    return survey->reporter ? g_steal_pointer(&survey) : NULL;
}

gboolean survey_finish(Survey *survey, GError **error)
{
    survey->report = reporter_finish(survey->reporter, error);
    return survey->report != NULL;
}

void survey_free(Survey *survey)
{
    g_clear_pointer(&survey->report, report_free);
    g_clear_pointer(&survey->reporter, reporter_free);
    tree_analysis_free(survey->trees);
    g_clear_pointer(&survey->compile_spans, table_free);
    profile_free(survey->profile);
    g_free(survey);
}
