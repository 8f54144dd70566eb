/* Counts, from the JVM's logs of class loading, which classes came from an archive. */
#pragma once

#include "warm/result.h"

/* Adds the counts of both runs to the result, and where the second run's other classes came from.
 * Returns how many that run took from an archive. */
gint64 class_sources_add_to_result(const char *log_before, const char *log_after,
                                   WarmResult *result);
