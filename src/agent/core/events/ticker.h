/* A coarse clock that costs one load to read: a thread writes the time into a word, a few thousand
 * times a second. The thread starts on first demand, and sleeps while nobody reads the clock. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    TICK_NS = 300000,
    /* This bit in a reading says that the ticker went to sleep after it, so the time may be long
     * past. */
    TICK_IS_LAST = 1,
};

/* On a cache line of its own, which all threads share and only a tick disturbs. */
typedef struct {
    _Alignas(64) _Atomic uint64_t now_ns;
} Ticker;

extern Ticker ticker __attribute__((visibility("hidden")));

static inline uint64_t ticker_ns(void)
{
    return atomic_load_explicit(&ticker.now_ns, memory_order_relaxed);
}

/* False if the thread cannot be started. It allocates, so not under a lock. */
bool ticker_start(void);
/* Makes sure that the ticker goes on ticking after the caller's last reading. */
void ticker_demand(void);
