#include "agent/core/unwind/stack_bounds.h"

#include "agent/core/os/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    LARGEST_STACK = 1 << 30,
#if defined(__x86_64__)
    RED_ZONE = 128,
#else
    RED_ZONE = 0,
#endif
};

/* The C library cannot be asked in a handler. So the top is taken from something that is known to
 * lie there, and the pages under it are tried, each once, as the stack reaches them. */
static AGENT_THREAD_LOCAL StackBounds readable;

/* This call compares the word, and then has no waiter to move. */
static bool is_readable(uintptr_t address)
{
    return syscall(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, NULL, address, 0) >= 0 ||
           errno == EAGAIN;
}

/* Above the first thread's frames are the kernel's random bytes; above any other's is the C
 * library's record of that thread. */
static uintptr_t find_top(void)
{
    return syscall(SYS_gettid) == getpid() ? getauxval(AT_RANDOM) : (uintptr_t)pthread_self();
}

StackBounds stack_bounds_from(uintptr_t sp)
{
    int saved_errno = errno;
    if (!readable.high) {
        uintptr_t top = find_top();
        readable = (StackBounds){top - top % SMALLEST_PAGE, top};
    }
    uintptr_t low = sp - RED_ZONE;
    /* A guard page ends this. */
    while (low < readable.low && readable.high - low < LARGEST_STACK &&
           is_readable(readable.low - SMALLEST_PAGE))
        readable.low -= SMALLEST_PAGE;
    StackBounds bounds = {low > readable.low ? low : readable.low, readable.high};
    if (sp < readable.low || sp >= readable.high) {
        uintptr_t page = sp - sp % SMALLEST_PAGE;
        bounds = is_readable(page) ? (StackBounds){sp, page + SMALLEST_PAGE} : (StackBounds){0};
    }
    errno = saved_errno;
    return bounds;
}
