/* The tables of its own structures that HotSpot exports for debuggers. Each function fails on
 * another VM, or if this version has no such entry. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t offset;       /* of a field of each instance */
    const void *address; /* of a static field */
    size_t size;         /* 0 if the tables do not say */
} VmField;

bool vm_structs_find(const char *type, const char *name, VmField *field);
/* 0 on failure. */
size_t vm_structs_size_of(const char *type);

/* A -XX: option. */
typedef struct {
    void *value; /* NULL on failure */
    bool is_default;
} VmFlag;

VmFlag vm_structs_flag(const char *name);
