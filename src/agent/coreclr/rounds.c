#include "agent/coreclr/rounds.h"

#include "agent/core/os/helper_thread.h"
#include "agent/core/os/lock.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUND_NS = 250000000
};

static bool (*round_of_work)(void);
static atomic_int is_wanted;
/* So that the thread of an earlier recording ends. */
static atomic_uint generation;

static void *run(void *own_generation)
{
    locks_note_signals_blocked();
    do {
        syscall(SYS_futex, &is_wanted, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){0, ROUND_NS});
        is_wanted = 0;
    } while (generation == (uintptr_t)own_generation && round_of_work());
    return NULL;
}

bool rounds_start(bool (*do_round)(void))
{
    round_of_work = do_round;
    return helper_thread_start_with(HELPER_THREAD_PREFIX "agent", run,
                                    (void *)(uintptr_t)++generation);
}

void rounds_wake(void)
{
    if (!atomic_exchange(&is_wanted, 1))
        syscall(SYS_futex, &is_wanted, FUTEX_WAKE_PRIVATE, 1);
}
