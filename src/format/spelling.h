/* Finds the name that a user most likely meant. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *nearest; /* NULL until a candidate is considered */
    size_t distance;
} Spelling;

void spelling_consider(Spelling *spelling, const char *candidate);
