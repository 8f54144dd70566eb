/* A kind of spool: how its files are recognised, and how they are moved into a trace. The agents'
 * kind is in agent_spools.h. A runtime that writes files of its own names their kind in its row. */
#pragma once

#include "write/trace_writer.h"

typedef struct {
    guint started;         /* processes whose agents started */
    guint failed;          /* processes whose agents made a spool and could not start it */
    guint without_program; /* started processes whose runtime never ran a program */
    guint still_running;   /* processes whose spools are left for `report` */
    guint cut_off;         /* processes that ran on at the end, but whose spools had been removed */
    guint unrecorded;      /* processes that were given no events, and only showed that they ran */
    gboolean agent_gave_up;
} SpoolTally;

/* `spools` is what `new_spools` returned: the state of all spools of this kind in one run. */
typedef struct {
    gboolean (*has_name)(const char *file_name);
    void *(*new_spools)(guint64 run, gboolean will_be_cut);
    void (*free_spools)(void *spools);
    /* Takes a spool on, unless it has already. The file is opened by `open_path`, since `path` may
     * have been removed. False means that its writer has not started it yet, or failed to. */
    gboolean (*adopt)(void *spools, const char *path, const char *open_path);
    /* Moves what is ready, adds its bytes to `moved`, and removes the spools that are finished.
     * With `is_last`, it also takes all that it can of those that nobody could read later. */
    gboolean (*drain)(void *spools, TraceWriter *writer, gboolean is_last, guint64 *moved,
                      GError **error);
    /* It leaves `failed` to the caller, who counts what `adopt` refuses. */
    SpoolTally (*tally)(const void *spools);
} SpoolKind;

/* A list that ends with NULL. */
typedef const SpoolKind *const *SpoolKinds;
