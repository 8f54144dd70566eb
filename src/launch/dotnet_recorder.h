/* Records a .NET process that is already running, by copying a session into a spool. */
#pragma once

#include "launch/dotnet_snapshots.h"
#include "launch/recorder.h"

typedef struct {
    guint32 settings;  /* as in format/nettrace.h */
    guint snapshot_ms; /* 0 unless they are taken by the clock */
} DotnetPlan;

typedef void (*SayFunction)(const char *format, ...) G_GNUC_PRINTF(1, 2);

typedef struct {
    pid_t pid;
    DotnetPlan plan;
    gint64 duration_ns; /* 0 for no limit */
    gboolean is_quiet;
    Recorder *recorder;
    guint (*poll)(Recorder *recorder); /* returns the milliseconds until the next */
    SayFunction say;
} DotnetRequest;

/* Until the time is over, the process ends or a signal comes. The caller finishes the recorder. */
gboolean dotnet_record_running(const DotnetRequest *request, GError **error);
