/* Names the fields that can hold references, so that a path through the heap can be read. */
#pragma once

#include "agent/coreclr/names/metadata.h"

typedef enum {
    FIELD_HOLDS_NO_REFERENCE,
    FIELD_IS_REFERENCE,
    FIELD_MAY_BE_STRUCT,
} FieldContent;

typedef struct {
    FieldContent content;
    bool is_static;
    uint32_t owner; /* the token of its type; 0 if there is no such field */
} FieldFacts;

/* `name` may be NULL. A constant holds no reference. */
FieldFacts field_facts(Metadata *metadata, uint32_t token, Text *name);

/* Each writes its records once in a recording. `type` is the class's number in the trace. */
void fields_describe_instance(ClrClass class, uint32_t type);
void fields_describe_static(Metadata *metadata, uint32_t token, uint32_t type);
void fields_forget(void);
