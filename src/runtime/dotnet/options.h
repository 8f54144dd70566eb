/* From the options of `record` and `attach` to what is asked of .NET. */
#pragma once

#include "record/options.h"
#include "runtime/dotnet/attach.h"

enum {
    /* From the agent's features or from EventPipe. */
    DOTNET_EVENTS = EVENTPIPE_EVENTS | EVENT_COUNTS | EVENT_CALLS
};

/* Fails on whatever .NET cannot do, and then leaves the plan alone. */
gboolean dotnet_plan_make(const RecordOptions *arguments, DotnetPlan *plan, GError **error);
