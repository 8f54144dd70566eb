/* What `record` and `attach` do differently for .NET. */
#pragma once

#include "cli/record_options.h"
#include "launch/dotnet_recorder.h"

/* Fails on whatever .NET cannot do, and then leaves the plan alone. */
gboolean dotnet_plan_make(const RecordArguments *arguments, DotnetPlan *plan, GError **error);

/* Takes over `environment`, and returns the one in which .NET does as planned. If .NET `may_run`,
 * says what stands in the way of that. */
char **dotnet_plan_apply(const DotnetPlan *plan, const Recorder *recorder, gboolean may_run,
                         char **environment);

/* The whole of `attach`; returns its exit status. */
int dotnet_attach(const RecordArguments *arguments, pid_t pid, gint64 duration_ns, GError **error);
