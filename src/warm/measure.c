#include "warm/measure.h"

#include "format/warm_manifest.h"
#include "model/error.h"
#include "warm/compile.h"

#include <glib/gstdio.h>
#include <string.h>

#define warn(runner, ...) \
    profile_remark((runner)->sources->profile, REMARK_WARNING, TOPIC_ALL, __VA_ARGS__)

/* Mono says nothing of an image that it passes over, except in its log. */
static char *why_not_loaded(const char *log, const char *name)
{
    g_autofree char *refusal = g_strdup_printf("AOT: module %s is unusable", name);
    g_autofree char *acceptance = g_strdup_printf("AOT: image '%s' found.", name);
    const char *line = strstr(log, refusal);
    if (!line)
        return strstr(log, acceptance) ? NULL : g_strdup("Mono did not load it");
    line += strlen("AOT: ");
    return g_strdup_printf("Mono says: %.*s", (int)strcspn(line, "\n"), line);
}

char *measure_read_log(const WarmFolder *folder)
{
    g_autofree char *path = g_build_filename(folder->images, WARM_LOAD_LOG, NULL);
    char *log;
    return g_file_get_contents(path, &log, NULL, NULL) ? log : g_strdup("");
}

/* Each log after the first is of a run that may not have needed every image, so they add up. */
static gboolean drop_unloaded(const Runner *runner, Plan *plan, GError **error)
{
    g_autofree char *log = measure_read_log(runner->folder);
    GPtrArray *images = plan_images(plan);
    const ImageResult *failed = NULL;
    gboolean has_any = FALSE;
    for (guint i = 0; i < images->len; i++) {
        PlannedImage *image = images->pdata[i];
        ImageResult *result = &image->result;
        if (!result->failure)
            result->failure = why_not_loaded(log, result->name);
        has_any |= !result->failure;
        if (result->failure) {
            /* It would hide an installed one. */
            g_autofree char *file = compile_image_path(runner->folder, image);
            g_unlink(file);
            warn(runner, "%s has no image, because %s", result->name, result->failure);
            failed = failed ? failed : result;
        }
    }
    return has_any || !failed ||
           fail(error, "no image could be made: for %s, %s", failed->name, failed->failure);
}

gboolean measure_loading(const Runner *runner, Plan *plan, GError **error)
{
    return runner_verify(runner, error) && drop_unloaded(runner, plan, error);
}

static void count_jitted(const GArray *uses, StartFigures *figures)
{
    for (guint i = 0; i < uses->len; i++) {
        const MethodUse *use = &g_array_index(uses, MethodUse, i);
        figures->methods_jitted += !use->was_precompiled;
        figures->jit_ns += use->was_precompiled ? 0 : use->self_ns;
    }
}

static int compare_costs(const void *a, const void *b)
{
    gint64 left = ((const JittedMethod *)a)->jit_ns;
    gint64 right = ((const JittedMethod *)b)->jit_ns;
    return (left < right) - (left > right);
}

static GArray *explain_jitted(const GArray *uses, Plan *plan)
{
    GArray *jitted = g_array_new(FALSE, FALSE, sizeof(JittedMethod));
    for (guint i = 0; i < uses->len; i++) {
        const MethodUse *use = &g_array_index(uses, MethodUse, i);
        if (use->was_precompiled)
            continue;
        JittedMethod method = {use->name, plan_explain(plan, use->identity), use->self_ns};
        g_array_append_val(jitted, method);
    }
    g_array_sort(jitted, compare_costs);
    return jitted;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static void summarise(gint64 *times_ns, guint count, StartFigures *figures)
{
    qsort(times_ns, count, sizeof *times_ns, compare_times);
    figures->least_ns = times_ns[0];
    figures->most_ns = times_ns[count - 1];
    figures->median_ns = (times_ns[(count - 1) / 2] + times_ns[count / 2]) / 2;
}

typedef enum {
    RUN_AGREES,
    RUN_UNREPEATABLE,
    RUN_FAILED,
} RunVerdict;

static RunVerdict judge(const Runner *runner, Variant variant, const RunResult *run, int status,
                        GError **error)
{
    if (run->end.signal == SIGINT || (run->end.signal == SIGTERM && !run->was_stopped)) {
        warn(runner, "the gain was not measured, because a run was interrupted");
        return RUN_UNREPEATABLE;
    }
    if (run->end.status == status && !run->was_stopped)
        return RUN_AGREES;
    g_autofree char *outcome =
        run->was_stopped
            ? g_strdup("did not end")
            : g_strdup_printf("ended with status %d in place of %d", run->end.status, status);
    if (variant == WARMED) {
        fail(error, "with the images the program %s, so they are not kept", outcome);
        return RUN_FAILED;
    }
    warn(runner, "the gain was not measured: when run again%s, the program %s",
         runner->input_offset < 0 ? " with no input" : "", outcome);
    return RUN_UNREPEATABLE;
}

/* The two take turns, so that they meet the same noise. */
static RunVerdict time_runs(const Runner *runner, guint runs, const RunResult *first,
                            WarmResult *result, GError **error)
{
    g_autofree gint64 *times_ns = g_new(gint64, 2 * (gsize)runs);
    gboolean differs[] = {[AS_INSTALLED] = FALSE, [WARMED] = FALSE};
    for (gsize i = 0; i < 2 * (gsize)runs; i++) {
        Variant variant = i % 2 ? WARMED : AS_INSTALLED;
        RunResult run;
        RunVerdict verdict = runner_time(runner, variant, &run, error)
                                 ? judge(runner, variant, &run, first->end.status, error)
                                 : RUN_FAILED;
        if (verdict != RUN_AGREES)
            return verdict;
        times_ns[(gsize)variant * runs + i / 2] = run.wall_ns;
        differs[variant] |= run.output_hash != first->output_hash;
    }
    if (differs[WARMED] && !differs[AS_INSTALLED])
        warn(runner, "the program printed something else with the images; stack traces and timings "
                     "do differ, but compare the two before you rely on it");
    summarise(times_ns, runs, &result->before);
    summarise(times_ns + runs, runs, &result->after);
    return RUN_AGREES;
}

gboolean measure_gain(const Runner *runner, Plan *plan, guint runs, int expected_status,
                      WarmResult *result, GError **error)
{
    RunResult first;
    g_autoptr(GArray) before = runner_trace(runner, AS_INSTALLED, &first, error);
    if (!before)
        return FALSE;
    if (judge(runner, AS_INSTALLED, &first,
              expected_status < 0 ? first.end.status : expected_status, NULL) != RUN_AGREES)
        return TRUE;
    RunResult second;
    g_autoptr(GArray) after = runner_trace(runner, WARMED, &second, error);
    if (!after || !drop_unloaded(runner, plan, error))
        return FALSE;
    /* A second run as installed tells a program that cannot run twice from one that the images
     * break. */
    RunVerdict verdict = time_runs(runner, runs, &first, result, error);
    if (verdict == RUN_AGREES) {
        result->runs = runs;
        count_jitted(before, &result->before);
        count_jitted(after, &result->after);
        result->jitted = explain_jitted(after, plan);
    }
    return verdict != RUN_FAILED;
}
