#include "analyze/compare/run_comparison.h"

#include "analyze/compare/noise.h"
#include "base/error.h"

static const Table *table_of_view(RunTables run, const char *view)
{
    for (guint i = 0; i < run.tables->len; i++) {
        if (g_str_equal(((Table *)run.tables->pdata[i])->view, view))
            return run.tables->pdata[i];
    }
    return NULL;
}

static void copy_remarks(const Profile *from, const char *lead, gboolean keeps_notes, Profile *to)
{
    for (guint i = 0; i < from->remarks->len; i++) {
        const Remark *remark = &g_array_index(from->remarks, Remark, i);
        if (keeps_notes || remark->level != REMARK_NOTE)
            profile_remark(to, remark->level, remark->topic, "%s: %s", lead, remark->text);
    }
}

static void warn_of_lone_views(RunTables run, const char *lead, RunTables other, Profile *to)
{
    g_autoptr(GString) lone = g_string_new(NULL);
    for (guint i = 0; i < run.tables->len; i++) {
        const char *view = ((Table *)run.tables->pdata[i])->view;
        if (!table_of_view(other, view))
            g_string_append_printf(lone, "%s%s", lone->len ? ", " : "", view);
    }
    if (lone->len)
        profile_remark(to, REMARK_WARNING, TOPIC_ALL,
                       "not compared, since only the %s run has them: %s", lead, lone->str);
}

static char *describe_unlike_samples(RunTables old, RunTables new)
{
    g_autofree char *old_clocks = noise_describe_clocks(old.profile);
    g_autofree char *new_clocks = noise_describe_clocks(new.profile);
    return g_strdup_printf("samples are not compared, since they count different things: those of "
                           "%s are by %s, and those of %s by %s; record both runs in the same way",
                           old.name, old_clocks, new.name, new_clocks);
}

GPtrArray *compare_runs(RunTables old, RunTables new, const ComparisonRules *rules,
                        Profile *remarks, GError **error)
{
    g_autoptr(GPtrArray) comparisons =
        g_ptr_array_new_with_free_func((GDestroyNotify)comparison_free);
    g_autofree char *unlike_samples = NULL;
    for (guint i = 0; i < new.tables->len; i++) {
        ComparedRun after = {new.profile, new.tables->pdata[i]};
        ComparedRun before = {old.profile, table_of_view(old, after.table->view)};
        if (!before.table)
            continue;
        g_auto(Judge) judge = judge_make(before, after, rules);
        if (judge_finds_incomparable(&judge)) {
            unlike_samples = unlike_samples ? unlike_samples : describe_unlike_samples(old, new);
            continue;
        }
        if (!judge_weigh_up(&judge, error))
            return NULL;
        g_ptr_array_add(comparisons, comparison_new(&judge));
    }
    if (comparisons->len == 0 && unlike_samples) {
        fail(error, "%s", unlike_samples);
        return NULL;
    }
    if (comparisons->len == 0) {
        fail(error, "the runs have no events in common: %s has %s, and %s has %s", old.name,
             event_list(old.profile->events).text, new.name, event_list(new.profile->events).text);
        return NULL;
    }
    copy_remarks(old.profile, "old", rules->keeps_notes, remarks);
    copy_remarks(new.profile, "new", rules->keeps_notes, remarks);
    if (unlike_samples)
        profile_remark(remarks, REMARK_WARNING, TOPIC_ALL, "%s", unlike_samples);
    warn_of_lone_views(old, "old", new, remarks);
    warn_of_lone_views(new, "new", old, remarks);
    return g_steal_pointer(&comparisons);
}
