#include "read/trace/runtimes/row.h"

extern const TraceRuntime mono_in_traces;
extern const TraceRuntime jvm_in_traces;
extern const TraceRuntime dotnet_in_traces;

const TraceRuntime *trace_runtime_of(const TraceProcess *process)
{
    static const TraceRuntime *const rows[] = {&mono_in_traces, &jvm_in_traces, &dotnet_in_traces};
    static const TraceRuntime unknown;
    for (size_t i = 0; process->runtime_name && i < G_N_ELEMENTS(rows); i++) {
        for (size_t name = 0; name < G_N_ELEMENTS(rows[i]->names); name++) {
            if (g_strcmp0(rows[i]->names[name], process->runtime_name) == 0)
                return rows[i];
        }
    }
    return &unknown;
}
