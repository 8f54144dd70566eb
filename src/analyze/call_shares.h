/* The profiler's cost is an average, so taking it out leaves some call paths with less than no
 * time. No viewer can draw that, and rounding each up to zero would inflate the total. Instead, a
 * method's self time in the calls view is shared among its paths that are above zero. */
#pragma once

#include "analyze/call_tree.h"

typedef struct CallShares CallShares;

CallShares *call_shares_new(Profile *profile);
void call_shares_free(CallShares *shares);
/* Calls or counts. */
void call_shares_add(CallShares *shares, Batch *batch);
/* Once, after the last event. `tree` has the same calls, and the root's children are threads. */
void call_shares_settle(CallShares *shares, CallTree *tree);
