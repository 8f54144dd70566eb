/* Reads the VM's memory through pointers that may be wrong, in a signal handler too. A bad read
 * abandons the job that made it, and the VM never hears of it.
 *
 * As a rule, a handler in front of HotSpot's catches the fault. Where there can be none, because
 * -Xcheck:jni would complain of it, a thread blocks the signal or the program has taken it, the
 * kernel does the reading. */
#pragma once

#include "agent/core/os/lock.h"
#include "agent/jvmti/vm_structs.h"

#include <stdint.h>
#include <string.h>

/* False if neither way of reading is open. */
bool peek_begin(bool may_handle_faults);

/* Returns the job's result, or false after a bad read. A job holds no lock while it reads. Jobs
 * nest. `blocked` is the thread's signal mask, or NULL inside another job. */
bool peek_try(bool (*job)(void *data), void *data, const sigset_t *blocked);
/* Asks the system for the mask. */
bool peek_try_with_own_mask(bool (*job)(void *data), void *data);

extern AGENT_THREAD_LOCAL struct PeekCopies *peek_copies;
void peek_through_kernel(void *to, uintptr_t from, size_t size);

/* These are for use inside a job only. */
static inline void peek(void *to, uintptr_t from, size_t size)
{
    if (__builtin_expect(peek_copies != NULL, 0))
        peek_through_kernel(to, from, size);
    else
        memcpy(to, (const void *)from, size);
}

#define DEFINE_PEEK(name, Type)                \
    static inline Type name(uintptr_t address) \
    {                                          \
        Type value;                            \
        peek(&value, address, sizeof value);   \
        return value;                          \
    }

DEFINE_PEEK(peek_byte, uint8_t)
DEFINE_PEEK(peek_short, uint16_t)
DEFINE_PEEK(peek_int, int32_t)
DEFINE_PEEK(peek_word, uintptr_t)

/* A pointer, or a number of any of the widths that versions have given it. Those of two bytes are
 * unsigned. */
static inline uintptr_t peek_field(uintptr_t object, const VmField *field)
{
    uintptr_t address = object + field->offset;
    return field->size == sizeof(uintptr_t) ? peek_word(address)
           : field->size == sizeof(int32_t) ? (uintptr_t)(intptr_t)peek_int(address)
                                            : peek_short(address);
}
