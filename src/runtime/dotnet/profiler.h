/* Has a running process load the agent as a profiler, through its diagnostic socket. */
#pragma once

#include "record/recorder.h"
#include "runtime/dotnet/options.h"

typedef enum {
    PROFILER_RECORDS,
    PROFILER_CANNOT_ENTER, /* but EventPipe may work */
    PROFILER_REFUSED,
} ProfilerOutcome;

/* `key` is as in format/nettrace/spool_name.h. Sets the error unless the agent records. */
ProfilerOutcome dotnet_load_profiler(pid_t pid, const RecordOptions *options,
                                     const DotnetPlan *plan, const Recorder *recorder, guint64 key,
                                     GError **error);
