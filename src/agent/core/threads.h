/* What the agent keeps for each thread. It is made on first use and given back when the thread
 * ends, whether or not the runtime reports that. */
#pragma once

#include "agent/core/calls.h"
#include "agent/core/compiles.h"
#include "agent/core/counters.h"
#include "agent/core/lock.h"

#include <pthread.h>

typedef struct AgentThread {
    CallWriter calls;
    Counters counters;
    CompileStack compiles;
    RecordStream records;

    uint32_t number;
    pthread_t handle;
    Pages memory;
    struct AgentThread *next;
    struct AgentThread **link; /* what points at this thread in the list */
} AgentThread;

/* Never NULL: before thread_attach it is a stand-in on which every `try` function fails. */
extern AGENT_THREAD_LOCAL AgentThread *current_thread;

bool threads_start(void);
/* The calling thread's state, or NULL once recording has stopped. */
AgentThread *thread_attach(void);
void thread_set_name(pthread_t handle, const char *name);
/* Calls counters_forget on every thread. */
void threads_forget_key(uint64_t key);
/* In a forked child, which must not write to its parent's chunks. */
void thread_abandon(void);
