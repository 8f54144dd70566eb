/* How this Mono was started, and what may safely be changed about it. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool is_mono_command; /* false in a program that embeds the runtime */
    bool is_interpreted;
    bool has_execution_mode; /* a flag chose, or may have chosen, an AOT or interpreter mode */
} Startup;

Startup startup_inspect(void);
/* Precompiled code raises no call events. Where it is safe, has the JIT compile everything. */
void startup_avoid_precompiled_code(const Startup *startup);
