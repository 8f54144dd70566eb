#include "agent/core/helper_thread.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

bool helper_thread_start(const char *name, void *(*run)(void *))
{
    int saved_errno = errno;
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    errno = saved_errno;
    return started;
}
