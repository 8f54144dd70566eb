/* Zeroed memory that never moves and is never given back. For use under a lock. */
#pragma once

#include <stddef.h>

typedef struct {
    char *next;
    size_t left;
} Arena;

/* The result is aligned to the largest power of two, up to 64, that divides `size`. A failure stops
 * the recording, and returns NULL. */
void *arena_take(Arena *arena, size_t size);
