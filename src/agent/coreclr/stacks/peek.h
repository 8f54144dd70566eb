/* Reads memory that may not be there. The kernel does the reading, so nothing can fault. Safe in a
 * signal handler, but for errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Returns how many bytes could be read, which is less where a mapping ends. */
static inline size_t peek_some(uintptr_t address, void *out, size_t size)
{
    long count = syscall(SYS_process_vm_readv, getpid(), &(struct iovec){out, size}, 1,
                         &(struct iovec){(void *)address, size}, 1, 0);
    return count > 0 ? (size_t)count : 0;
}

static inline bool peek(uintptr_t address, void *out, size_t size)
{
    return peek_some(address, out, size) == size;
}
