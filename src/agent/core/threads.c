#include "agent/core/threads.h"

#include "agent/core/names.h"
#include "agent/core/status.h"

#include <sys/syscall.h>
#include <unistd.h>

static AgentThread stand_in;
AGENT_THREAD_LOCAL AgentThread *current_thread = &stand_in;

static pthread_key_t exit_key;
static AgentThread *threads;
static uint32_t last_number;

static void on_thread_exit(void *state)
{
    AgentThread *thread = state;
    current_thread = &stand_in;
    calls_close(&thread->calls);
    counters_close(&thread->counters);
    record_stream_close(&thread->records);
    agent_lock();
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    agent_unlock();
    pages_release(&thread->compiles.open);
    Pages memory = thread->memory;
    pages_release(&memory);
}

bool threads_start(void)
{
    int error = pthread_key_create(&exit_key, on_thread_exit);
    if (error)
        status_fail("cannot watch for the end of threads", error);
    return !error;
}

static void enlist(AgentThread *thread)
{
    agent_lock();
    thread->number = ++last_number;
    thread->next = threads;
    thread->link = &threads;
    if (threads)
        threads->link = &thread->next;
    threads = thread;
    Field fields[] = {field_number(thread->number), field_number((uint64_t)syscall(SYS_gettid))};
    names_add(RECORD_THREAD, fields, FIELD_COUNT(fields));
    agent_unlock();
}

AgentThread *thread_attach(void)
{
    if (!status_is_recording())
        return NULL;
    if (current_thread != &stand_in)
        return current_thread;
    Pages memory = {0};
    if (!pages_reserve(&memory, sizeof(AgentThread)))
        return NULL;
    AgentThread *thread = memory.bytes;
    thread->memory = memory;
    thread->handle = pthread_self();
    enlist(thread);
    thread->calls.thread = thread->counters.thread = thread->number;
    thread->records = (RecordStream){.kind = CHUNK_RECORDS, .thread = thread->number};
    pthread_setspecific(exit_key, thread);
    current_thread = thread;
    return thread;
}

void thread_set_name(pthread_t handle, const char *name)
{
    agent_lock();
    AgentThread *thread = threads;
    while (thread && !pthread_equal(thread->handle, handle))
        thread = thread->next;
    if (thread) {
        Field fields[] = {field_number(thread->number), field_text(name)};
        names_add(RECORD_THREAD_NAME, fields, FIELD_COUNT(fields));
    }
    agent_unlock();
}

void threads_forget_key(uint64_t key)
{
    agent_lock();
    for (AgentThread *thread = threads; thread; thread = thread->next)
        counters_forget(&thread->counters, key);
    agent_unlock();
}

void thread_abandon(void)
{
    current_thread = &stand_in;
    pthread_setspecific(exit_key, NULL);
}
