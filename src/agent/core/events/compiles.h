/* Times one thread's compiles, which nest when one of them runs a static constructor. */
#pragma once

#include "agent/core/os/pages.h"
#include "agent/core/trace/record_stream.h"

typedef struct {
    Pages open;
    uint32_t depth;
} CompileStack;

typedef struct {
    uint64_t start_ns;
    uint64_t total_ns;
    uint64_t self_ns;
    uint32_t depth;
    bool inside_itself;
    /* An agent that knows these two sets them before it writes. */
    CompileTier tier;
    bool is_in_background;
} CompileTimes;

void compiles_begin(CompileStack *stack, const void *key);
/* NULL if none is open. */
const void *compiles_innermost(const CompileStack *stack);
/* Ends the innermost compile of `key`, and drops those inside it that never ended. Returns how many
 * compiles that closed: 0 if there was none to end. */
uint32_t compiles_end(CompileStack *stack, const void *key, CompileTimes *times);
void compiles_write(RecordStream *stream, uint32_t method, const CompileTimes *times,
                    CompileOutcome outcome, uint64_t code_size);
