/* Checks that the images load, and measures the program without and with them. */
#pragma once

#include "warm/plan.h"
#include "warm/runs.h"

/* What the loader has logged so far. */
char *measure_read_log(const WarmFolder *folder);
/* An image that Mono will not load gets a failure, and is removed. Fails if none is left. */
gboolean measure_loading(const Runner *runner, Plan *plan, GError **error);
/* Fails if the program ends differently with the images. If it cannot be run again as it was, that
 * is a warning, and `result` gets no figures. `expected_status` is -1 if it is not known. */
gboolean measure_gain(const Runner *runner, Plan *plan, guint runs, int expected_status,
                      WarmResult *result, GError **error);
