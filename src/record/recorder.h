/* Gathers the spools of every process of a run, in OUT.d/, into the trace OUT. */
#pragma once

#include "record/child.h"
#include "record/series/series.h"

typedef struct Recorder Recorder;

typedef struct {
    guint processes;     /* whose agents started */
    guint still_running; /* their spools are left for `report` */
    guint cut_off;       /* still running too, but their spools had been removed */
    guint64 trace_size;
    guint unrecorded_dotnet; /* processes that were given no events */
    gboolean keeps_previous;
    gboolean ran_no_program;    /* runtimes started, and none of them ran one */
    const char *old_trace;      /* where that is kept, if the new one was cut short; else NULL */
    const GError *displacement; /* why the trace is not at the path that was asked for; else NULL */
    /* Of a series, whose finished parts together have the size above. */
    guint parts;
    guint removed_parts; /* finished ones that went with their folder, and are not among those */
    const char *latest_part; /* NULL unless the last part was given its name */
} RecorderResult;

Recorder *recorder_new(const char *path, Rotation rotation, GError **error);
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

const char *recorder_path(const Recorder *recorder);
/* Where the spools are, and the number that marks those of this run. */
const char *recorder_folder(const Recorder *recorder);
guint64 recorder_run(const Recorder *recorder);
/* What an agent needs to find the recorder, as agent options. */
void recorder_add_agent_options(const Recorder *recorder, GString *options);

/* Moves what is ready, and sets `wait_ms` to when it should be called again. After one failure it
 * does no more, or in a series no more until the next cut: the data stays in the spools. Failures
 * in a row are reported once. */
gboolean recorder_poll(Recorder *recorder, guint *wait_ms, GError **error);
/* Among those that a poll has found. */
gboolean recorder_has_running_agent(const Recorder *recorder);
/* If no program started, puts back what was there before. */
gboolean recorder_finish(Recorder *recorder, const ChildEnd *end, RecorderResult *result,
                         GError **error);
