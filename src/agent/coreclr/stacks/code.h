/* A run of managed code with one prolog: a method's body, or one of its funclets (a `catch`, a
 * `finally` or a filter). Even on Linux, .NET describes these as Windows does for x86-64. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* RUNTIME_FUNCTION. Its numbers count from the base of an image or of a heap of code. */
typedef struct {
    uint32_t begin;
    uint32_t end;
    uint32_t unwind_info;
} CodeEntry;

typedef struct {
    uintptr_t begin;
    uintptr_t end;
    uintptr_t method_begin;
    uintptr_t unwind_info; /* of the method's body */
    /* The same for all the code of a method that is compiled here: its ClrFunction. */
    uintptr_t key;
} ManagedCode;

static inline bool code_is_funclet(const ManagedCode *code)
{
    return code->begin != code->method_begin;
}
