/* The agent's one lock, for everything off the per-event path. It nests, and keeps errno.
 *
 * Runtimes suspend threads with signals. Signals are blocked while the lock is held, so its holder
 * is never suspended and a waiter never stalls a collection for long. For that to hold, the holder
 * must wait for nothing that a suspended thread may own: no malloc, no call into the runtime. */
#pragma once

/* Initial-exec saves a call on every event. Android's loader refuses it in a loaded library. */
#ifdef __GLIBC__
#define AGENT_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define AGENT_THREAD_LOCAL _Thread_local
#endif

#define OFF_THE_HOT_PATH __attribute__((noinline, cold))

void agent_lock(void);
void agent_unlock(void);
/* In a forked child, where the holder may be a thread that no longer exists. */
void agent_lock_reset(void);
