/* Times the program without and with the launcher, and judges whether it behaves the same. */
#pragma once

#include "warm/runs.h"
#include "warm/warm.h"

/* How many runs of each kind the user wants timed; 0 for none. Call it before the program runs,
 * since what is typed later may be meant for the program. */
guint timing_choose_runs(const WarmRequest *request);
/* Tells the user that measuring starts, or why it cannot. `recording` may be NULL. */
gboolean timing_announce(const Runner *runner, const WarmRequest *request, guint runs,
                         const RunResult *recording);
/* Whether `first`, a run as installed, ended as the recording did, if any. If not, it warns. */
gboolean timing_can_repeat(const Runner *runner, const RunResult *first,
                           const RunResult *recording);
/* Fails if the program ends differently under the launcher, or prints something else there while
 * its runs as installed agree. If it cannot be run again as it was,
 * that is a warning, and `result->runs` stays 0. */
gboolean timing_compare(const Runner *runner, guint runs, const RunResult *first,
                        WarmResult *result, GError **error);
