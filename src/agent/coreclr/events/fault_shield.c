/* The sampling signals are added to the handler's mask. But the handler throws and never returns,
 * so they would stay blocked. The runtime has the same trouble with SIGRTMIN, by which it stops
 * threads, and unblocks that once it is on the thread's own stack. So each fault queues a marked
 * SIGRTMIN, which arrives just then and lets the sampling signals in. */
#include "agent/coreclr/events/fault_shield.h"

#include "agent/core/sampling/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

typedef void (*Handler)(int signal, siginfo_t *info, void *context);

static _Atomic Handler runtimes_fault_handler;
static _Atomic Handler runtimes_stop_handler;
static const int sampling_signals[SAMPLING_SIGNAL_COUNT] = SAMPLING_SIGNALS;
/* A mark is the address of one of these. Its index has a bit for each signal to let in. */
static char marks[1 << SAMPLING_SIGNAL_COUNT];

/* None if a later handler, with a mask of its own, has passed the fault on. */
static unsigned signals_held_by_shield(const ucontext_t *interrupted)
{
    sigset_t blocked;
    if (pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || !sigismember(&blocked, SIGRTMIN))
        return 0;
    unsigned held = 0;
    for (unsigned i = 0; i < SAMPLING_SIGNAL_COUNT; i++) {
        if (sigismember(&blocked, sampling_signals[i]) &&
            !sigismember(&interrupted->uc_sigmask, sampling_signals[i]))
            held |= 1U << i;
    }
    return held;
}

/* The signal would kill a program that has reset it. */
__attribute__((noinline)) static bool stop_signal_is_handled(void)
{
    struct sigaction stop;
    return sigaction(SIGRTMIN, NULL, &stop) == 0 && stop.sa_handler != SIG_DFL;
}

/* Apart, so that it leaves the small stack to the runtime. */
__attribute__((noinline)) static void queue_release(const ucontext_t *interrupted)
{
    int saved_errno = errno;
    unsigned held = signals_held_by_shield(interrupted);
    siginfo_t info = {.si_signo = SIGRTMIN, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = &marks[held];
    if (held && stop_signal_is_handled())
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
    uintptr_t held = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)marks;
    if (info->si_code != SI_QUEUE || held >= sizeof marks) {
        runtimes_stop_handler(signal, info, context);
        return;
    }
    for (unsigned i = 0; i < SAMPLING_SIGNAL_COUNT; i++) {
        if (held >> i & 1)
            sigdelset(&((ucontext_t *)context)->uc_sigmask, sampling_signals[i]);
    }
}

void fault_shield_raise(void)
{
    struct sigaction fault;
    struct sigaction stop;
    /* Once only: a later handler may pass signals on to ours, which must not pass them back. */
    if (runtimes_fault_handler || sigaction(SIGSEGV, NULL, &fault) != 0 ||
        sigaction(SIGRTMIN, NULL, &stop) != 0 || !(fault.sa_flags & stop.sa_flags & SA_SIGINFO) ||
        !(fault.sa_flags & SA_ONSTACK) || !sigismember(&fault.sa_mask, SIGRTMIN))
        return;
    runtimes_stop_handler = stop.sa_sigaction;
    stop.sa_sigaction = on_stop;
    sigaction(SIGRTMIN, &stop, NULL);
    runtimes_fault_handler = fault.sa_sigaction;
    fault.sa_sigaction = on_fault;
    for (unsigned i = 0; i < SAMPLING_SIGNAL_COUNT; i++)
        sigaddset(&fault.sa_mask, sampling_signals[i]);
    sigaction(SIGSEGV, &fault, NULL);
}
