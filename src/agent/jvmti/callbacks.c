#include "agent/jvmti/callbacks.h"

#include "agent/core/os/lock.h"
#include "agent/core/status.h"

#include <stdatomic.h>
#include <unistd.h>

/* Each thread counts its running callbacks on a cache line of its own. Threads take the lines in
 * turn and never give them back, since a signal handler cannot ask to be told of its thread's end.
 * Threads that came TALLY_COUNT apart share a line, which is slower but still right. */
enum {
    TALLY_COUNT = 1024,
    CACHE_LINE_PAIR = 128, /* processors fetch lines in twos */
};

typedef struct {
    _Alignas(CACHE_LINE_PAIR) atomic_uint running;
} Tally;

static Tally tallies[TALLY_COUNT];
static atomic_uint dealt;
static AGENT_THREAD_LOCAL Tally *own;

bool vm_enter_callback(void)
{
    if (!own)
        own = &tallies[dealt++ % TALLY_COUNT];
    own->running++;
    /* Either the waiter sees this count, or this thread sees that recording has stopped. */
    atomic_thread_fence(memory_order_seq_cst);
    if (status_is_recording())
        return true;
    own->running--;
    return false;
}

void vm_leave_callback(void)
{
    own->running--;
}

void vm_wait_for_callbacks(void)
{
    for (size_t i = 0; i < TALLY_COUNT; i++) {
        while (tallies[i].running > 0)
            usleep(1000);
    }
}
