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
    counters_close(&thread->allocations);
    record_stream_close(&thread->records);
    agent_lock();
    sampler_close_thread(&thread->sampler);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    agent_unlock();
    pages_release(&thread->compiles.open);
    pages_release(&thread->stack.fields);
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
    uint32_t number = thread->number = thread->calls.thread = ++last_number;
    thread->counters = (Counters){.kind = CHUNK_COUNTS, .thread = number};
    thread->allocations = (Counters){.kind = CHUNK_ALLOCATIONS, .thread = number};
    thread->records = (RecordStream){.kind = CHUNK_RECORDS, .thread = number};
    thread->sampler.stream = (RecordStream){.kind = CHUNK_SAMPLES, .thread = number};
    thread->next = threads;
    thread->link = &threads;
    if (threads)
        threads->link = &thread->next;
    threads = thread;
    Field fields[] = {field_number(number), field_number((uint64_t)thread->id)};
    names_add(RECORD_THREAD, fields, FIELD_COUNT(fields));
    sampler_update_thread(&thread->sampler, thread->handle, thread->id);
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
    thread->id = (pid_t)syscall(SYS_gettid);
    enlist(thread);
    pthread_setspecific(exit_key, thread);
    current_thread = thread;
    return thread;
}

uint32_t thread_number_of(pthread_t handle)
{
    agent_lock();
    const AgentThread *thread = threads;
    while (thread && !pthread_equal(thread->handle, handle))
        thread = thread->next;
    uint32_t number = thread ? thread->number : 0;
    agent_unlock();
    return number;
}

void thread_set_name(pthread_t handle, const char *name)
{
    Field fields[] = {field_number(thread_number_of(handle)), field_text(name)};
    if (fields[0].number)
        names_add(RECORD_THREAD_NAME, fields, FIELD_COUNT(fields));
}

void threads_visit(void (*visit)(AgentThread *thread, void *data), void *data)
{
    agent_lock();
    for (AgentThread *thread = threads; thread; thread = thread->next)
        visit(thread, data);
    agent_unlock();
}

static void follow_settings(AgentThread *thread, void *unused)
{
    (void)unused;
    calls_interrupt(&thread->calls);
    sampler_update_thread(&thread->sampler, thread->handle, thread->id);
}

void threads_follow_settings(void)
{
    threads_visit(follow_settings, NULL);
}

static void forget_key(AgentThread *thread, void *key)
{
    counters_forget(&thread->counters, *(const uint64_t *)key);
    counters_forget(&thread->allocations, *(const uint64_t *)key);
}

void threads_forget_key(uint64_t key)
{
    threads_visit(forget_key, &key);
}

void thread_abandon(void)
{
    current_thread = &stand_in;
    threads = NULL;
    pthread_setspecific(exit_key, NULL);
}
