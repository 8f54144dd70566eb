/* Records a .NET process that is already running: by the agent, and by copying a session of
 * EventPipe into a spool for whatever the agent does not give. */
#pragma once

#include "record/recorder.h"
#include "runtime/dotnet/options.h"

typedef struct {
    pid_t pid;
    const RecordOptions *options;
    DotnetPlan plan;
    gint64 duration_ns; /* 0 for no limit */
    Recorder *recorder;
} DotnetRequest;

/* Until the time is over, the process ends or a signal comes. The caller finishes the recorder. */
gboolean dotnet_record_running(const DotnetRequest *request, GError **error);
