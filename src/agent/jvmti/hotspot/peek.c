#include "agent/jvmti/hotspot/peek.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    COPY_SIZE = 256, /* divides a page, so all of a copy can be read or none */
    COPY_COUNT = 16,
};

/* What the kernel has read for one job, which saves most of the system calls. */
typedef struct PeekCopies {
    pid_t process;
    uintptr_t ends[COPY_COUNT];
    char bytes[COPY_COUNT][COPY_SIZE];
} PeekCopies;

AGENT_THREAD_LOCAL PeekCopies *peek_copies;
static AGENT_THREAD_LOCAL sigjmp_buf *way_out;

static int (*set_action)(int signal, const struct sigaction *action, struct sigaction *old);
static bool handles_faults;
static struct sigaction next_for_segv;
static struct sigaction next_for_bus;

static void on_fault(int signal, siginfo_t *info, void *context)
{
    if (way_out && info->si_code > 0) {
        pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
        siglongjmp(*way_out, 1);
    }
    (signal == SIGSEGV ? &next_for_segv : &next_for_bus)->sa_sigaction(signal, info, context);
}

/* By libc's own sigaction, since libjsig's would put this handler behind HotSpot's, which takes a
 * read of a guard page for an overflow of Java's stack. The mask and the flags stay HotSpot's. */
static bool go_in_front(int signal, struct sigaction *next)
{
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    *(void **)&set_action = libc ? dlsym(libc, "sigaction") : NULL;
    if (libc)
        dlclose(libc);
    if (!set_action || set_action(signal, NULL, next) != 0 || !(next->sa_flags & SA_SIGINFO))
        return false;
    struct sigaction ours = *next;
    ours.sa_sigaction = on_fault;
    return set_action(signal, &ours, NULL) == 0;
}

static bool copy_through_kernel(pid_t process, void *to, uintptr_t from, size_t size)
{
    struct iovec here = {.iov_base = to, .iov_len = size};
    struct iovec there = {.iov_base = (void *)from, .iov_len = size};
    return syscall(SYS_process_vm_readv, process, &here, 1L, &there, 1L, 0L) == (long)size;
}

bool peek_begin(bool may_handle_faults)
{
    /* Once only: a later handler may pass faults on to ours, which must not pass them back. */
    static bool has_tried;
    if (may_handle_faults && !has_tried)
        handles_faults = go_in_front(SIGSEGV, &next_for_segv) && go_in_front(SIGBUS, &next_for_bus);
    has_tried = true;
    bool copy;
    return handles_faults ||
           copy_through_kernel(getpid(), &copy, (uintptr_t)&has_tried, sizeof copy);
}

void peek_through_kernel(void *to, uintptr_t from, size_t size)
{
    for (char *next = to; size > 0;) {
        size_t skipped = from % COPY_SIZE;
        size_t taken = size < COPY_SIZE - skipped ? size : COPY_SIZE - skipped;
        uintptr_t last = from | (COPY_SIZE - 1);
        size_t slot = from / COPY_SIZE % COPY_COUNT;
        char *copy = peek_copies->bytes[slot];
        if (peek_copies->ends[slot] != last &&
            !copy_through_kernel(peek_copies->process, copy, from - skipped, COPY_SIZE))
            siglongjmp(*way_out, 1);
        peek_copies->ends[slot] = last;
        memcpy(next, copy + skipped, taken);
        next += taken;
        from += taken;
        size -= taken;
    }
}

static bool run(bool (*job)(void *data), void *data)
{
    sigjmp_buf here;
    sigjmp_buf *outer = way_out;
    volatile bool is_done = false;
    if (sigsetjmp(here, false) == 0) {
        way_out = &here;
        atomic_signal_fence(memory_order_seq_cst);
        is_done = job(data);
        atomic_signal_fence(memory_order_seq_cst);
    }
    way_out = outer;
    return is_done;
}

OFF_THE_HOT_PATH static bool run_with_copies(bool (*job)(void *data), void *data)
{
    PeekCopies copies = {.process = getpid()};
    PeekCopies *outer = peek_copies;
    peek_copies = &copies;
    bool is_done = run(job, data);
    peek_copies = outer;
    return is_done;
}

/* The program may have reset the signal, or taken it. */
static bool is_in_front(void)
{
    struct sigaction action;
    return handles_faults && set_action(SIGSEGV, NULL, &action) == 0 &&
           action.sa_sigaction == on_fault;
}

bool peek_try(bool (*job)(void *data), void *data, const sigset_t *blocked)
{
    bool needs_kernel = blocked && (!is_in_front() || sigismember(blocked, SIGSEGV) ||
                                    sigismember(blocked, SIGBUS));
    return needs_kernel ? run_with_copies(job, data) : run(job, data);
}

bool peek_try_with_own_mask(bool (*job)(void *data), void *data)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return peek_try(job, data, &blocked);
}
