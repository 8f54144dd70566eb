#include "agent/core/os/helper_thread.h"

#include "agent/core/os/lock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

bool helper_thread_start_with(const char *name, void *(*run)(void *), void *argument)
{
    int saved_errno = errno;
    sigset_t all = signals_to_block();
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    errno = saved_errno;
    return started;
}

bool helper_thread_start(const char *name, void *(*run)(void *))
{
    return helper_thread_start_with(name, run, NULL);
}
