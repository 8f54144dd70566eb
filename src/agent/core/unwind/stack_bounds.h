/* The part of a thread's stack that can be read without a fault. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t low;
    uintptr_t high; /* one past the end */
} StackBounds;

/* Of the calling thread, from the interrupted `sp` (and the red zone under it) to the top. If `sp`
 * is on some other stack, such as a coroutine's, they cover only its page. */
StackBounds stack_bounds_from(uintptr_t sp);

/* False if the word is out of bounds or misaligned. */
__attribute__((no_sanitize("address"))) static inline bool
stack_read(StackBounds stack, uintptr_t address, uintptr_t *word)
{
    if (address < stack.low || address >= stack.high || stack.high - address < sizeof *word ||
        address % sizeof *word)
        return false;
    *word = *(const uintptr_t *)address;
    return true;
}
