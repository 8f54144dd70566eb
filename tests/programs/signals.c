/* What a native library may do to the signals of its process; for Signals.cs and Signals.java. */
#include <signal.h>
#include <stdbool.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))

typedef enum {
    RESET_ALL,
    IGNORE_ALL,
    TAKE_ONE,
    TAKE_BOTH,
} Trick;

EXPORTED int play(int trick);
EXPORTED int Java_Signals_play(void *jni, void *class, int trick);
EXPORTED void work_afterwards(void);

static volatile long sink;
static _Atomic long received;

static long cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((always_inline)) static inline void burn(int milliseconds)
{
    for (long end = cpu_ms() + milliseconds; cpu_ms() < end;) {
        for (long i = 0; i < 100000; i++)
            sink = i;
    }
}

__attribute__((noinline)) void work_afterwards(void)
{
    burn(400);
}

static void count(int signal)
{
    (void)signal;
    received++;
}

static bool is_handled_by(int signal, void (*handler)(int))
{
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == handler;
}

/* The runtime gets its own signals back before it runs on, as it would need alone too. */
static bool set_all(void (*action)(int))
{
    struct sigaction before[NSIG];
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = action}, &before[number]);
    do
        burn(50);
    while (is_handled_by(SIGURG, action));
    work_afterwards();
    for (int number = 1; number < NSIG; number++) {
        if (number != SIGURG)
            sigaction(number, &before[number], NULL);
    }
    return true;
}

/* Returns once the signals have stopped coming, and whether the handlers are still in place. */
static bool take(bool both)
{
    signal(SIGWINCH, both ? count : SIG_DFL);
    signal(SIGURG, count);
    long seen;
    do {
        seen = received;
        burn(200);
    } while (received != seen || is_handled_by(SIGWINCH, SIG_DFL));
    work_afterwards();
    return is_handled_by(SIGURG, count) && is_handled_by(SIGWINCH, count) == both;
}

int play(int trick)
{
    /* An agent may be told of this library a moment after it is loaded. */
    burn(50);
    return trick <= IGNORE_ALL ? set_all(trick == RESET_ALL ? SIG_DFL : SIG_IGN)
                               : take(trick == TAKE_BOTH);
}

int Java_Signals_play(void *jni, void *class, int trick)
{
    (void)jni;
    (void)class;
    return play(trick);
}
