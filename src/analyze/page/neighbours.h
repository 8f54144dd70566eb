/* The page's lists of methods, drawn from the same tree as its flame graphs. */
#pragma once

#include "analyze/page/flame.h"

/* Each method, and under it a row for each direct caller. `thread` is null in the rows that add up
 * all threads. If there are several, each has rows too, the busiest first, while there are fewer
 * of those than `most_thread_rows`. */
Table *neighbours_table(const FlameSource *source, guint most_thread_rows);
/* For a comparison, lists each method's total and self amount in both runs, changed or not. */
Table *neighbours_changes_table(const FlameSource *source);
