/* Finds code in ReadyToRun images (readytorun-format.md in dotnet/runtime). */
#pragma once

#include "agent/coreclr/clr.h"
#include "agent/coreclr/stacks/code.h"

/* A module may be added twice, or have no such code. */
void precompiled_code_add(ClrModule module);

typedef enum {
    PRECOMPILED_NOT,
    PRECOMPILED_METHOD,
    PRECOMPILED_OTHER, /* in an image but in no method, as its stubs are */
} PrecompiledPlace;

/* Safe in a signal handler. `address` may be anything. */
PrecompiledPlace precompiled_code_find(uintptr_t address, ManagedCode *code);
