/* For reading the runtime's own structures, through pointers that may be wrong. */
#pragma once

#include "agent/coreclr/clr.h"
#include "agent/coreclr/stacks/peek.h"

enum {
    /* Pointers have flags in their lowest bits. */
    POINTER_FLAGS = 7
};

/* Before .NET 9, a module keeps the statics of its types. */
static inline bool has_statics_in_types(void)
{
    return clr.major_version >= 9;
}

static inline bool may_be_pointer(uintptr_t word)
{
    return word > UINT16_MAX && !(word & POINTER_FLAGS);
}

/* 0 if it cannot be read. */
static inline uintptr_t word_at(uintptr_t address)
{
    uintptr_t word;
    return may_be_pointer(address) && peek(address, &word, sizeof word) ? word : 0;
}
