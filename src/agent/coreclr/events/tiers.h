/* The tier of a compile, which the profiling API does not give. The runtime keeps it in a structure
 * on the compiling thread's stack, which is the same in .NET 6 to 10. */
#pragma once

#include "agent/coreclr/clr.h"
#include "format/trace/records.h"

/* The runtime's PrepareCodeConfig. */
typedef struct CompileRequest CompileRequest;

/* In the callback for the start of a compile. It lasts until after the callback for the end. NULL
 * if it is not found. */
const CompileRequest *tiers_find_request(ClrFunction function);
/* Whether one that was found is still that of a compile under way, as far as can be told. */
bool tiers_is_request(const CompileRequest *request, ClrFunction function);

typedef struct {
    CompileTier tier;
    uintptr_t code; /* 0 for a method's first code */
} CompileResult;

/* In the callback for the end. */
CompileResult tiers_result_of(const CompileRequest *request);
