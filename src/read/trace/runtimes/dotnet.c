#include "read/trace/runtimes/row.h"

static void remark_on_compiles(const TraceProcess *process, const char *who)
{
    (void)who;
    if (process->events & EVENT_JIT)
        profile_remark(
            process->input->profile, REMARK_NOTE, EVENT_JIT,
            ".NET compiles a busy method again on a background thread, which the "
            "program does not wait for. Methods that stayed precompiled are not listed.");
}

static void remark_on_stacks(const TraceProcess *process, const char *who)
{
    (void)who;
    if (process->samples.rate)
        profile_remark(process->input->profile, REMARK_NOTE, EVENT_SAMPLES,
                       "On .NET, the time of an inlined method counts for the one that it is in.");
}

const TraceRuntime dotnet_in_traces = {
    .names = {".NET"},
    .why_time_is_unseen = "The host's start is not sampled, nor are the first moments of threads "
                          "that are not the runtime's.",
    .throw_helpers =
        (const char *const[]){"System.Runtime.EH:", "System.Runtime.CompilerServices.CastHelpers:",
                              "Internal.Runtime.CompilerHelpers.ThrowHelpers:", NULL},
    .remark_on_stacks = remark_on_stacks,
    .remark_on_compiles = remark_on_compiles,
};
