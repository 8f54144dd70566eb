/* What the compilers note about their code: the bytecode that an instruction comes from, and the
 * calls through which that was inlined. For a job of peek_try. */
#pragma once

#include "agent/jvmti/hotspot/code.h"

typedef struct {
    uintptr_t records;
    uintptr_t metadata;
    uint32_t next; /* 0 at the end */
} Scopes;

typedef struct {
    uintptr_t method;
    uint32_t offset; /* in its bytecode */
} Scope;

/* Those of the instruction that ends at `pc`: a call, or the last one before a signal. There may be
 * none, as in an epilog. */
Scopes scopes_at(const Blob *compiled, uintptr_t pc);
/* Innermost first, while `next` is not 0. */
Scope scopes_take(Scopes *scopes);
