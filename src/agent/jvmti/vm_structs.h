/* The table of its own structures that HotSpot exports for debuggers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t offset;       /* of a field of each instance */
    const void *address; /* of a static field */
} VmField;

/* False on another VM, or if this version has no such field. */
bool vm_structs_find(const char *type, const char *name, VmField *field);
