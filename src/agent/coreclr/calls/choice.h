/* Decides which methods have their calls recorded: the application's, unless the rules include
 * others. */
#pragma once

#include "agent/core/options/filter.h"
#include "agent/coreclr/names/metadata.h"
#include "format/trace/records.h"

typedef struct {
    bool is_wanted;
    InexactReason inexact; /* why a wanted method cannot have probes */
} Choice;

/* `filter` must last. */
void choice_start(const Filter *filter);
/* By name, so that the answer is the same wherever a program has its copy of .NET. */
bool assembly_is_of_framework(const char *assembly);
bool assembly_is_core(const char *assembly);
bool choice_may_want_assembly(const char *assembly);
Choice choice_for_method(const char *assembly, Metadata *metadata, uint32_t token);
bool choice_wants_dynamic_method(ClrFunction function);
