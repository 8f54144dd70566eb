#include "agent/mono/snapshot_request.h"

#include "agent/mono/gc_events.h"

#include <mono/metadata/threads.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

/* Exported, though in no header. A thread that waits outside this region stalls the collector. */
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

void snapshot_request_allow(void)
{
    state = REQUESTS_ALLOWED;
}

void snapshot_request_forbid(void)
{
    if (atomic_exchange(&state, REQUESTS_FORBIDDEN) != REQUEST_RUNNING)
        return;
    /* Whichever mode this thread is in, it is then in the safe one. */
    void *outer;
    void *inner;
    void *unsafe = mono_threads_enter_gc_unsafe_region_unbalanced(&outer);
    void *safe = mono_threads_enter_gc_safe_region_unbalanced(&inner);
    while (atomic_exchange(&state, REQUESTS_FORBIDDEN) != REQUESTS_ALLOWED)
        usleep(1000);
    mono_threads_exit_gc_safe_region_unbalanced(safe, &inner);
    mono_threads_exit_gc_unsafe_region_unbalanced(unsafe, &outer);
}

static void *collect(void *succeeded)
{
    /* Mono suspends its threads with signals. */
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    MonoThread *thread = mono_thread_attach(mono_get_root_domain());
    *(bool *)succeeded = gc_events_take_snapshot();
    mono_thread_detach(thread);
    return NULL;
}

const char *snapshot_request_serve(void)
{
    /* The endpoint is there a moment before the runtime is. */
    for (int waited_ms = 0; state == REQUESTS_FORBIDDEN && waited_ms < 2000; waited_ms++)
        usleep(1000);
    if (!atomic_compare_exchange_strong(&state, &(RequestState){REQUESTS_ALLOWED}, REQUEST_RUNNING))
        return "its runtime is starting or shutting down";
    /* Mono forgets a thread only when it ends, so each request has its own. */
    bool succeeded = false;
    pthread_t collector;
    if (pthread_create(&collector, NULL, collect, &succeeded) == 0)
        pthread_join(collector, NULL);
    state = REQUESTS_ALLOWED;
    return succeeded ? NULL : "its collector gave no snapshot";
}
