/* Holds each new thread of Mono's back before it runs, as a busy machine may. */
#include <mono/metadata/profiler.h>
#include <unistd.h>

void mono_profiler_init_late_threads(const char *description);

static void on_thread_started(MonoProfiler *profiler, uintptr_t thread)
{
    (void)profiler;
    (void)thread;
    if (gettid() != getpid())
        usleep(500000);
}

void mono_profiler_init_late_threads(const char *description)
{
    (void)description;
    mono_profiler_set_thread_started_callback(mono_profiler_create(NULL), on_thread_started);
}
