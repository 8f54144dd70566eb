/* Decides which collections get a heap snapshot. Any thread may demand one; the rest is called only
 * by the thread that collects. Nothing here allocates. */
#pragma once

#include "agent/core/options/options.h"

void snapshot_plan_start(const AgentOptions *options);
/* The next major collection gets one, whatever the options say, and in a pause too. */
void snapshot_plan_demand(void);
/* Call it before a collection, whose generation is not yet certain. False means that the collection
 * gets no snapshot. */
bool snapshot_plan_may_take(void);
/* Call it after a collection for which the above was true. Returns whether to take a snapshot now.
 */
bool snapshot_plan_takes(bool is_major);
