/* What `record` and `attach` do differently for .NET. */
#pragma once

#include "cli/record_options.h"
#include "launch/dotnet_snapshots.h"
#include "launch/recorder.h"

typedef struct {
    guint32 settings;  /* as in format/nettrace.h */
    guint snapshot_ms; /* 0 unless they are taken by the clock */
} DotnetPlan;

/* Fails on whatever .NET cannot do, and then leaves the plan alone. */
gboolean dotnet_plan_make(const RecordArguments *arguments, DotnetPlan *plan, GError **error);
/* NULL if the plan has no snapshots. Its thread inherits the signals that are blocked. */
SnapshotTimer *dotnet_plan_start_snapshots(const DotnetPlan *plan, const Recorder *recorder);
/* Says if any could not be taken. `timer` may be NULL. */
void dotnet_plan_stop_snapshots(SnapshotTimer *timer);

/* The whole of `attach`; returns its exit status. */
int dotnet_attach(const RecordArguments *arguments, pid_t pid, gint64 duration_ns, GError **error);
