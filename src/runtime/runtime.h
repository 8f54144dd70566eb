/* The runtimes that jitwick knows, one row for each. Commands loop over the table, and name none.
 * Each row is in its runtime's folder, in row.c. */
#pragma once

#include "record/notices.h"
#include "record/options.h"
#include "record/recorder.h"
#include "warm/warm.h"

/* A command that `record` is about to start. Any command may start any runtime, through a script or
 * as a child, so every row prepares it. */
typedef struct {
    const RecordOptions *options;
    const char *agent_options;
    const Recorder *recorder;
    const Notices *notices;
    const char *program; /* the path of the command's first word */
    /* A row may replace these two. */
    char **command;
    char **environment;
} Launch;

typedef struct {
    const char *use; /* how a user comes to load it */
    const char *file_name;
} AgentFile;

typedef struct {
    const char *name;        /* as in "Java 17" */
    const char *description; /* as in "on the JVM" */
    EventSet events;
    const SpoolKind *own_spools; /* NULL unless it writes spools that are not of the agents' kind */

    /* For `record`. */
    gboolean (*is_launcher)(const char *path);
    /* Refuses options that the runtime cannot honour. Its events are checked already. May be NULL.
     */
    gboolean (*check_options)(const RecordOptions *options, GError **error);
    /* Fails if the runtime cannot be recorded by this installation. May be NULL. */
    gboolean (*check_agent)(GError **error);
    /* `is_likely` is false if the command is another runtime's launcher. */
    void (*prepare)(Launch *launch, gboolean is_likely);
    /* Says what of this runtime went unrecorded, and returns whether anything did. May be NULL. */
    gboolean (*tell_of_unrecorded)(const Launch *launch, const RecorderResult *result);
    /* The likeliest reason why no agent loaded in a command that runs, or embeds, this runtime.
     * NULL if the command has nothing to do with it. */
    char *(*explain_no_agent)(const Launch *launch);

    /* For `attach` and `ctl`. */
    gboolean (*runs_in)(pid_t pid);
    /* Records until the time is over; 0 is no limit. It fails without an error if the user has
     * been told why. NULL if the runtime cannot be attached to. */
    gboolean (*attach)(const RecordOptions *options, pid_t pid, gint64 duration_ns,
                       SpoolKinds own_kinds, GError **error);
    /* These two are NULL if its agent serves `ctl`. `control` returns what to tell the user. */
    gboolean (*is_recorded)(pid_t pid);
    char *(*control)(pid_t pid, const char *request, GError **error);

    /* For `doctor`. */
    const char *command;               /* that is looked for on the PATH */
    const char *advice;                /* if it is not there */
    void (*examine)(const char *path); /* prints what it finds, with doctor_line */
    const AgentFile *agents;           /* up to one with no name */
    /* A command that loads the agent by hand, given the agents' folder. May be NULL. */
    char *(*loading_by_hand)(const char *quoted_folder);

    const WarmMethod *warm; /* NULL if it cannot be warmed */
} Runtime;

/* Up to a NULL. */
extern const Runtime *const runtimes[];

/* The `own_spools` of all rows. A recorder needs them all, since the trace that it replaces may be
 * of any runtime. */
SpoolKinds runtime_spool_kinds(void);
/* The runtime that this program launches; NULL for a script or any other program. */
const Runtime *runtime_of_launcher(const char *path);
/* The runtime of a process that is to be attached to. It waits a moment for one that is starting.
 */
const Runtime *runtime_to_attach_to(pid_t pid, GError **error);
/* Fails unless the runtime can record all that is asked. */
gboolean runtime_check_options(const Runtime *runtime, const RecordOptions *options,
                               GError **error);
