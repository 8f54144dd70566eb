/* Copies the spools of a run's .NET processes into its trace, as they grow. */
#pragma once

#include "format/nettrace/spool_state.h"
#include "write/trace_writer.h"

typedef struct NettraceDrain NettraceDrain;

typedef struct {
    guint processes;
    guint unfinished; /* spools that the last step left */
    guint cut_off;    /* still running at the last step, with a spool that had been removed */
    guint unrecorded; /* processes that were given no events, and only showed that they ran */
    guint without_program;
    gboolean agent_gave_up;
} NettraceTally;

NettraceDrain *nettrace_drain_new(guint64 run);
void nettrace_drain_free(NettraceDrain *drain);

/* Takes on the spool, unless it has already, or that is no spool of this run. It is opened by
 * `open_path`, since `path` may have been removed. */
void nettrace_drain_adopt(NettraceDrain *drain, const char *path, const char *open_path);
/* Copies whole pieces, and the rest of each spool that is finished, which is then removed. Adds
 * their bytes to `moved`. With `is_last`, it also takes all of a spool that nobody could read
 * later. */
gboolean nettrace_drain_step(NettraceDrain *drain, TraceWriter *writer, gboolean is_last,
                             guint64 *moved, GError **error);
NettraceTally nettrace_drain_tally(const NettraceDrain *drain);
