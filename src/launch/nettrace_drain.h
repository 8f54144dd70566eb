/* Copies the spools of a run's .NET processes into its trace, as they grow. */
#pragma once

#include "model/nettrace_spool.h"
#include "write/trace_writer.h"

typedef struct NettraceDrain NettraceDrain;

NettraceDrain *nettrace_drain_new(guint64 run);
void nettrace_drain_free(NettraceDrain *drain);

/* Takes on the file, unless it has already, or it is no such spool or has no header yet. Returns
 * whether it is that of a new process. */
gboolean nettrace_drain_adopt(NettraceDrain *drain, const char *path);
/* Copies whole pieces, and the rest of each spool that is finished, which is then removed. Adds
 * their bytes to `moved`. */
gboolean nettrace_drain_step(NettraceDrain *drain, TraceWriter *writer, guint64 *moved,
                             GError **error);
/* The spools that the last step left. */
guint nettrace_drain_count(const NettraceDrain *drain);
/* The processes whose spools had no events, and so only showed that they ran. */
guint nettrace_drain_unrecorded(const NettraceDrain *drain);
