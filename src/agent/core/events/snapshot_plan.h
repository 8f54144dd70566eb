/* Decides which collections get a heap snapshot. Apart from the demand, for the collecting thread
 * only; it does not allocate. */
#pragma once

#include "agent/core/options/options.h"

void snapshot_plan_start(const AgentOptions *options);
/* The next major collection gets one, whatever the options say, and in a pause too. */
void snapshot_plan_demand(void);
/* Before a collection, whose generation is not yet sure: false if it will get none. */
bool snapshot_plan_may_take(void);
/* After it, and only if it may: whether it gets one. */
bool snapshot_plan_takes(bool is_major);
