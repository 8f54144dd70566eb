/* Runs the user's program: once to record it, and again and again to measure it. */
#pragma once

#include "launch/child.h"
#include "warm/folder.h"
#include "warm/sources.h"

typedef struct {
    const Program *program;
    const WarmFolder *folder;
    const Sources *sources;
    gint64 duration_ns;  /* after which the recording is ended; or 0 */
    gint64 input_offset; /* where stdin stood, or -1 if it cannot be read again */
    gint64 limit_ns;     /* for a measuring run; or 0 */
} Runner;

typedef struct {
    ChildEnd end;
    gboolean was_stopped; /* by us, at its time limit */
    gint64 wall_ns;
    guint64 output_hash;
} RunResult;

typedef enum {
    AS_INSTALLED,
    WARMED,
} Variant;

Runner runner_make(const Program *program, const WarmFolder *folder, const Sources *sources,
                   gint64 duration_ns);

/* With the user's streams, but its stdout goes to stderr. Of MethodUse. */
GArray *runner_record(Runner *runner, RunResult *result, GError **error);
/* The rest are silent. A traced run that is warmed adds to the log of loading. */
GArray *runner_trace(const Runner *runner, Variant variant, RunResult *result, GError **error);
gboolean runner_time(const Runner *runner, Variant variant, RunResult *result, GError **error);
/* Opens the assemblies, and runs none of the program. Adds to the log of loading. */
gboolean runner_verify(const Runner *runner, GError **error);
