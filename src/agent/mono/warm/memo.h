/* Remembers a number for each of Mono's objects. Only for Mono's compiler, which has one thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    void *tree;
} Memo;

/* The key's number, which stays at that address. A new one is 0. */
uint64_t *memo_find(Memo *memo, const void *key, bool *is_new);
