/* The agent's two locks, for everything off the per-event path. Both nest, and keep errno.
 *
 * Runtimes suspend threads with signals. Signals are blocked while either lock is held, so a holder
 * is never suspended and a waiter never stalls a collection for long. For that to hold, a holder
 * must wait for nothing that a suspended thread may own: no malloc, no call into the runtime. */
#pragma once

#include <signal.h>

/* Initial-exec saves a call on every event. Android's loader refuses it in a loaded library. */
#ifdef __GLIBC__
#define AGENT_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define AGENT_THREAD_LOCAL _Thread_local
#endif

#define OFF_THE_HOT_PATH __attribute__((noinline, cold))

/* Guards tables in memory. A signal handler may take it, so its holder waits for nothing: no file
 * is read or written, and the spool's lock is not taken. */
void agent_lock(void);
void agent_unlock(void);

/* Keeps the spool's chunks and names in order. Its holder may wait for the disk, so a signal
 * handler never takes it. Whoever needs both locks takes this one first. */
void spool_lock(void);
void spool_unlock(void);

/* Returns every signal but SIGBUS, which would kill the program if it were raised while blocked;
 * see fault_guard.h. */
sigset_t signals_to_block(void);
/* Declares that the calling thread has blocked those signals for good. Each lock then saves two
 * system calls. */
void locks_note_signals_blocked(void);
/* Frees both locks in a forked child, where their holder may be a thread that no longer exists. */
void locks_reset(void);
