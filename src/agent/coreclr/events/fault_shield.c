/* The sampling signals are added to the handler's mask. But the handler throws and never returns,
 * so they would stay blocked. The runtime has the same trouble with SIGRTMIN, by which it stops
 * threads, and unblocks that once it is on the thread's own stack. So each fault queues a marked
 * SIGRTMIN, which arrives just then and lets the sampling signals in. */
#include "agent/coreclr/events/fault_shield.h"

#include "agent/core/sampling/perf_event.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

typedef void (*Handler)(int signal, siginfo_t *info, void *context);

static _Atomic Handler runtimes_fault_handler;
static _Atomic Handler runtimes_stop_handler;
static atomic_int sampling_signal;
static char mark;

/* Not if a later handler, with a mask of its own, has passed the fault on. */
static bool is_shielded(const ucontext_t *interrupted)
{
    sigset_t blocked;
    return !sigismember(&interrupted->uc_sigmask, sampling_signal) &&
           pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 &&
           sigismember(&blocked, sampling_signal) && sigismember(&blocked, SIGRTMIN);
}

/* Apart, so that it leaves the small stack to the runtime. */
__attribute__((noinline)) static void queue_release(const ucontext_t *interrupted)
{
    int saved_errno = errno;
    siginfo_t info = {.si_signo = SIGRTMIN, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = &mark;
    if (is_shielded(interrupted))
        syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), SIGRTMIN, &info);
    errno = saved_errno;
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    queue_release(context);
    runtimes_fault_handler(signal, info, context);
}

static void on_stop(int signal, siginfo_t *info, void *context)
{
    if (info->si_code != SI_QUEUE || info->si_value.sival_ptr != &mark) {
        runtimes_stop_handler(signal, info, context);
        return;
    }
    sigset_t *mask = &((ucontext_t *)context)->uc_sigmask;
    sigdelset(mask, sampling_signal);
    sigdelset(mask, PERF_SIGNAL);
}

void fault_shield_raise(int signal)
{
    struct sigaction fault;
    struct sigaction stop;
    /* Once only: a later handler may pass signals on to ours, which must not pass them back. */
    if (sampling_signal || sigaction(SIGSEGV, NULL, &fault) != 0 ||
        sigaction(SIGRTMIN, NULL, &stop) != 0 || !(fault.sa_flags & stop.sa_flags & SA_SIGINFO) ||
        !(fault.sa_flags & SA_ONSTACK) || !sigismember(&fault.sa_mask, SIGRTMIN))
        return;
    sampling_signal = signal;
    runtimes_stop_handler = stop.sa_sigaction;
    stop.sa_sigaction = on_stop;
    sigaction(SIGRTMIN, &stop, NULL);
    runtimes_fault_handler = fault.sa_sigaction;
    fault.sa_sigaction = on_fault;
    sigaddset(&fault.sa_mask, signal);
    sigaddset(&fault.sa_mask, PERF_SIGNAL);
    sigaction(SIGSEGV, &fault, NULL);
}
