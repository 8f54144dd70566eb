#include "agent/core/os/lock.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>

typedef struct {
    pthread_mutex_t mutex;
    /* The holder's signal mask and errno, which are restored when it unlocks. */
    bool restores_mask;
    sigset_t mask;
    int error;
} Lock;

static Lock of_agent = {.mutex = PTHREAD_MUTEX_INITIALIZER};
static Lock of_spool = {.mutex = PTHREAD_MUTEX_INITIALIZER};
static AGENT_THREAD_LOCAL unsigned agent_nesting;
static AGENT_THREAD_LOCAL unsigned spool_nesting;
static AGENT_THREAD_LOCAL bool blocks_for_good;

sigset_t signals_to_block(void)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGBUS);
    return all;
}

static void take(Lock *lock, unsigned *nesting)
{
    if (*nesting) {
        ++*nesting;
        return;
    }
    bool must_block = !blocks_for_good && !spool_nesting;
    sigset_t mask;
    if (must_block) {
        sigset_t all = signals_to_block();
        pthread_sigmask(SIG_BLOCK, &all, &mask);
    }
    pthread_mutex_lock(&lock->mutex);
    *nesting = 1;
    lock->restores_mask = must_block;
    if (must_block)
        lock->mask = mask;
    lock->error = errno;
}

static void leave(Lock *lock, unsigned *nesting)
{
    if (--*nesting)
        return;
    bool restores_mask = lock->restores_mask;
    sigset_t mask = lock->mask;
    errno = lock->error;
    pthread_mutex_unlock(&lock->mutex);
    if (restores_mask)
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void agent_lock(void)
{
    take(&of_agent, &agent_nesting);
}

void agent_unlock(void)
{
    leave(&of_agent, &agent_nesting);
}

void spool_lock(void)
{
    assert(agent_nesting == 0); /* in debug builds only, as under the sanitizers */
    take(&of_spool, &spool_nesting);
}

void spool_unlock(void)
{
    leave(&of_spool, &spool_nesting);
}

void locks_note_signals_blocked(void)
{
    blocks_for_good = true;
}

void locks_reset(void)
{
    pthread_mutex_init(&of_agent.mutex, NULL);
    pthread_mutex_init(&of_spool.mutex, NULL);
}
