/* The runs of a Mono program that have an agent or the loader in them. */
#pragma once

#include "aot/sources.h"
#include "runtime/mono/warm/program.h"
#include "warm/runs.h"

typedef struct {
    Runner *runner;
    const Program *program;
    const Sources *sources;
} MonoRuns;

/* Records the run that the user sees. Returns a MethodUse for each method. */
GArray *mono_runs_record(const MonoRuns *mono, RunResult *result, GError **error);
/* This run and the next are silent. A traced run that is warmed adds to the log of loading. */
GArray *mono_runs_trace(const MonoRuns *mono, Variant variant, RunResult *result, GError **error);
/* Opens the assemblies, and runs none of the program. Adds to the log of loading. */
gboolean mono_runs_verify(const MonoRuns *mono, GError **error);
