/* The spools of every process of a run: finds them, and moves what they hold into the trace. */
#pragma once

#include "write/trace_writer.h"

typedef struct RunSpools RunSpools;

typedef struct {
    guint started;         /* processes whose agents started */
    guint failed;          /* their agents made a spool and could not start it */
    guint without_program; /* of the started, those whose runtime never ran a program */
    guint still_running;   /* their spools are left for `report` */
    guint cut_off;         /* still running at the end, with a spool that had been removed */
    guint unrecorded_dotnet;
    gboolean agent_gave_up;
} SpoolTally;

/* `folder` is absolute. Spools that are in it already belong to the trace that is replaced. */
RunSpools *run_spools_new(const char *folder, guint64 run, gboolean will_be_cut);
void run_spools_free(RunSpools *spools);
void run_spools_remove_previous(RunSpools *spools);

void run_spools_find_new(RunSpools *spools);
/* Moves what is ready, and adds its bytes to `moved`. With `is_last`, it also takes all that it can
 * of the spools that nobody could read later. */
gboolean run_spools_drain(RunSpools *spools, TraceWriter *writer, gboolean is_last, guint64 *moved,
                          GError **error);

SpoolTally run_spools_tally(const RunSpools *spools);
gboolean run_spools_have_running_agent(const RunSpools *spools);
/* Path -> SpoolDrain, of the agents that have not been seen to end. */
GHashTable *run_spools_drains(const RunSpools *spools);
