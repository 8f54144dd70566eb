/* Sets the environment in which .NET records itself, and recognises its hosts. */
#pragma once

#include "format/handover/dotnet.h"
#include "record/recorder.h"
#include "runtime/dotnet/options.h"

/* Every .NET process then writes a spool by itself, whatever happens to the recorder. Takes over
 * `environment`. `obstacle` is set if .NET will not be recorded, or not in all that is asked. */
char **dotnet_add_tracing(char **environment, const DotnetPlan *plan, const Recorder *recorder,
                          GError **obstacle);
/* What tells the agent of the plan. */
char *dotnet_handover_text(const DotnetPlan *plan, const Recorder *recorder);

/* Whether it is `dotnet`, or the host that is built for an application. */
gboolean dotnet_is_launcher(const char *path);
