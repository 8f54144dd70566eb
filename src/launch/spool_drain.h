/* Moves the chunks of one process's spool into a trace, and frees their slots for the agent. */
#pragma once

#include "write/trace_writer.h"

typedef struct SpoolDrain SpoolDrain;

/* NULL if the file is not a spool of this run, or not yet: its agent may be starting. */
SpoolDrain *spool_drain_open(const char *path, guint64 run);
void spool_drain_free(SpoolDrain *drain);
gboolean spool_drain_owner_lives(const SpoolDrain *drain);

/* Moves the sealed chunks, and if the owner is dead the open ones too. Adds their bytes to `moved`.
 */
gboolean spool_drain_step(SpoolDrain *drain, TraceWriter *writer, gboolean owner_is_dead,
                          guint64 *moved, GError **error);
