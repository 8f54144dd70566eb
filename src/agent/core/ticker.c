#include "agent/core/ticker.h"

#include "agent/core/clock.h"
#include "agent/core/helper_thread.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>

typedef enum {
    TICKER_PARKED,
    TICKER_UNWANTED,
    TICKER_WANTED,
} Demand;

Ticker ticker;
static _Atomic Demand demand;
static sem_t wake_up;
static bool is_running;

static void *tick(void *unused)
{
    for (;;) {
        while (sem_wait(&wake_up) != 0)
            continue;
        do {
            nanosleep(&(struct timespec){0, TICK_NS}, NULL);
            atomic_store(&ticker.now_ns, clock_ns());
            /* Steps down from wanted to unwanted, and from there to parked. */
        } while (atomic_fetch_sub(&demand, 1) != TICKER_UNWANTED);
    }
    return unused;
}

static void start_thread(void)
{
    is_running = sem_init(&wake_up, 0, 0) == 0 && helper_thread_start("jitwick ticker", tick);
}

bool ticker_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_thread);
    return is_running;
}

void ticker_demand(void)
{
    if (atomic_exchange(&demand, TICKER_WANTED) == TICKER_PARKED)
        sem_post(&wake_up);
}
