/* Records a .NET process that is already running, by copying a session into a spool. */
#pragma once

#include "record/recorder.h"
#include "runtime/dotnet/snapshots.h"

typedef struct {
    guint32 settings;  /* as in format/nettrace/stream.h */
    guint snapshot_ms; /* 0 unless they are taken by the clock */
} DotnetPlan;

typedef struct {
    pid_t pid;
    DotnetPlan plan;
    gint64 duration_ns; /* 0 for no limit */
    gboolean is_quiet;
    Recorder *recorder;
} DotnetRequest;

/* Until the time is over, the process ends or a signal comes. The caller finishes the recorder. */
gboolean dotnet_record_running(const DotnetRequest *request, GError **error);
