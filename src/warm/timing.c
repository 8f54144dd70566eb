#include "warm/timing.h"

#include "model/error.h"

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
        runner_warn(runner, "the gain was not measured, because a run was interrupted");
        return RUN_UNREPEATABLE;
    }
    if (run->end.status == status && !run->was_stopped)
        return RUN_AGREES;
    g_autofree char *outcome =
        run->was_stopped
            ? g_strdup("did not end")
            : g_strdup_printf("ended with status %d in place of %d", run->end.status, status);
    if (variant == WARMED) {
        fail(error, "with the %s the program %s, so nothing is kept", runner->product, outcome);
        return RUN_FAILED;
    }
    runner_warn(runner, "the gain was not measured: when run again%s, the program %s",
                runner->input_offset < 0 ? " with no input" : "", outcome);
    return RUN_UNREPEATABLE;
}

/* The two take turns, so that they meet the same noise. A run as installed comes first, which tells
 * a program that cannot run twice from one that the launcher breaks. */
gboolean timing_compare(const Runner *runner, guint runs, const RunResult *first,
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
            return verdict != RUN_FAILED;
        times_ns[(gsize)variant * runs + i / 2] = run.wall_ns;
        differs[variant] |= run.output_hash != first->output_hash;
    }
    if (differs[WARMED] && !differs[AS_INSTALLED])
        runner_warn(runner,
                    "the program printed something else with the %s; stack traces and timings "
                    "do differ, but compare the two before you rely on it",
                    runner->product);
    summarise(times_ns, runs, &result->before);
    summarise(times_ns + runs, runs, &result->after);
    result->runs = runs;
    return TRUE;
}

gboolean timing_announce(const Runner *runner, const WarmRequest *request,
                         const RunResult *recording)
{
    if (!request->runs)
        return FALSE;
    if (recording && (recording->was_stopped || recording->end.signal)) {
        runner_warn(runner, "the gain was not measured, because the program did not end by itself");
        return FALSE;
    }
    request->tell("measuring: the program runs %u more times, with its output hidden (--no-measure "
                  "turns this off)",
                  2 * request->runs + 2);
    return TRUE;
}

gboolean timing_can_repeat(const Runner *runner, const RunResult *first, const RunResult *recording)
{
    return judge(runner, AS_INSTALLED, first, (recording ? recording : first)->end.status, NULL) ==
           RUN_AGREES;
}
