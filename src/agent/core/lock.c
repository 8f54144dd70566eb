#include "agent/core/lock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static AGENT_THREAD_LOCAL unsigned nesting;

static struct {
    sigset_t mask;
    int error;
} holder;

void agent_lock(void)
{
    if (nesting) {
        nesting++;
        return;
    }
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    pthread_mutex_lock(&mutex);
    nesting = 1;
    holder.mask = mask;
    holder.error = errno;
}

void agent_unlock(void)
{
    if (--nesting)
        return;
    sigset_t mask = holder.mask;
    errno = holder.error;
    pthread_mutex_unlock(&mutex);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void agent_lock_reset(void)
{
    pthread_mutex_init(&mutex, NULL);
}
