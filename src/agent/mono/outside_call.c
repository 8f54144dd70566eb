#include "agent/mono/outside_call.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/threads.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Mono exports these, though no header has them. A thread that waits outside the safe region stalls
 * the collector. */
void *mono_threads_enter_gc_safe_region_unbalanced(void **stack);
void mono_threads_exit_gc_safe_region_unbalanced(void *cookie, void **stack);
void *mono_threads_enter_gc_unsafe_region_unbalanced(void **stack);
void mono_threads_exit_gc_unsafe_region_unbalanced(void *cookie, void **stack);

typedef enum {
    REQUESTS_FORBIDDEN,
    REQUESTS_ALLOWED,
    REQUEST_RUNNING,
} RequestState;

static _Atomic RequestState state;

void outside_call_allow(void)
{
    state = REQUESTS_ALLOWED;
}

void outside_call_forbid(void)
{
    if (atomic_exchange(&state, REQUESTS_FORBIDDEN) != REQUEST_RUNNING)
        return;
    /* The wait must be in Mono's GC-safe mode. Entering the unsafe mode first makes that work from
     * either mode. */
    void *outer;
    void *inner;
    void *unsafe = mono_threads_enter_gc_unsafe_region_unbalanced(&outer);
    void *safe = mono_threads_enter_gc_safe_region_unbalanced(&inner);
    while (atomic_exchange(&state, REQUESTS_FORBIDDEN) != REQUESTS_ALLOWED)
        usleep(1000);
    mono_threads_exit_gc_safe_region_unbalanced(safe, &inner);
    mono_threads_exit_gc_unsafe_region_unbalanced(unsafe, &outer);
}

typedef struct {
    bool (*function)(void);
    bool succeeded;
} Call;

static void *run_attached(void *data)
{
    Call *call = data;
    /* Mono suspends its threads with signals. */
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    MonoThread *thread = mono_thread_attach(mono_get_root_domain());
    call->succeeded = call->function();
    mono_thread_detach(thread);
    return NULL;
}

bool outside_call(bool (*function)(void))
{
    /* A request can come a moment before the runtime is up. */
    for (int waited_ms = 0; state == REQUESTS_FORBIDDEN && waited_ms < 2000; waited_ms++)
        usleep(1000);
    if (!atomic_compare_exchange_strong(&state, &(RequestState){REQUESTS_ALLOWED}, REQUEST_RUNNING))
        return false;
    /* Mono forgets a thread only when it ends, so each call has its own. */
    Call call = {function, false};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_attached, &call) == 0)
        pthread_join(thread, NULL);
    state = REQUESTS_ALLOWED;
    return call.succeeded;
}
