#include "agent/core/threads.h"

#include "agent/core/names.h"
#include "agent/core/status.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static AgentThread stand_in;
AGENT_THREAD_LOCAL AgentThread *current_thread = &stand_in;

static pthread_key_t exit_key;
static AgentThread *threads;
static uint32_t last_number;
static bool has_adopted;

static void dismiss(AgentThread *thread)
{
    agent_lock();
    calls_close(&thread->calls);
    counters_close(&thread->counters);
    counters_close(&thread->allocations);
    record_stream_close(&thread->records);
    sampler_close_thread(&thread->sampler);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    agent_unlock();
    pages_release(&thread->compiles.open);
    pages_release(&thread->stack.fields);
    pages_release(&thread->sampled_frames);
    Pages memory = thread->memory;
    pages_release(&memory);
}

static void on_thread_exit(void *thread)
{
    current_thread = &stand_in;
    dismiss(thread);
}

static void clear_streams(AgentThread *thread, uint32_t number)
{
    thread->number = thread->calls.thread = number;
    thread->counters = (Counters){.kind = CHUNK_COUNTS, .thread = number};
    thread->allocations = (Counters){.kind = CHUNK_ALLOCATIONS, .thread = number};
    thread->records = (RecordStream){.kind = CHUNK_RECORDS, .thread = number};
    thread->sampler.stream = (RecordStream){.kind = CHUNK_SAMPLES, .thread = number};
}

static void announce(AgentThread *thread)
{
    clear_streams(thread, ++last_number);
    Field fields[] = {field_number(thread->number), field_number((uint64_t)thread->id)};
    names_add(RECORD_THREAD, fields, FIELD_COUNT(fields));
    sampler_update_thread(&thread->sampler, thread->id);
}

bool threads_start(void)
{
    static bool has_key;
    int error = has_key ? 0 : pthread_key_create(&exit_key, on_thread_exit);
    if (error)
        status_fail("cannot watch for the end of threads", error);
    has_key = !error;
    return !error;
}

/* These three are called under the agent's lock. */
static AgentThread *enlist(pid_t id)
{
    Pages memory = {0};
    if (!pages_reserve(&memory, sizeof(AgentThread)))
        return NULL;
    AgentThread *thread = memory.bytes;
    thread->memory = memory;
    thread->id = id;
    thread->next = threads;
    thread->link = &threads;
    if (threads)
        threads->link = &thread->next;
    return threads = thread;
}

static AgentThread *find_by_id(pid_t id)
{
    AgentThread *thread = threads;
    while (thread && thread->id != id)
        thread = thread->next;
    return thread;
}

static void claim(AgentThread *thread)
{
    thread->handle = pthread_self();
    current_thread = thread;
}

AgentThread *thread_attach(void)
{
    if (!status_is_recording())
        return NULL;
    if (current_thread->number)
        return current_thread;
    agent_lock();
    pid_t id = (pid_t)syscall(SYS_gettid);
    AgentThread *thread = has_adopted ? find_by_id(id) : NULL;
    if (thread || (thread = current_thread != &stand_in ? current_thread : enlist(id))) {
        thread->is_adopted = false;
        claim(thread);
        if (!thread->number)
            announce(thread);
    }
    agent_unlock();
    pthread_setspecific(exit_key, thread);
    return thread;
}

bool thread_is_known(pid_t id)
{
    agent_lock();
    const AgentThread *thread = find_by_id(id);
    bool is_known = thread && thread->number;
    agent_unlock();
    return is_known;
}

void thread_adopt(pid_t id, const char *name)
{
    agent_lock();
    has_adopted = true;
    AgentThread *thread = find_by_id(id);
    if (!thread && (thread = enlist(id)))
        thread->is_adopted = true;
    if (thread && !thread->number) {
        announce(thread);
        Field fields[] = {field_number(thread->number), field_text(name)};
        names_add(RECORD_THREAD_NAME, fields, FIELD_COUNT(fields));
    }
    agent_unlock();
}

AgentThread *thread_recognise(void)
{
    if (current_thread == &stand_in) {
        agent_lock();
        AgentThread *thread = find_by_id((pid_t)syscall(SYS_gettid));
        if (thread && thread->is_adopted)
            claim(thread);
        agent_unlock();
    }
    return current_thread->number ? current_thread : NULL;
}

bool thread_is_gone(pid_t id)
{
    int saved_errno = errno;
    bool is_gone = syscall(SYS_tgkill, getpid(), id, 0) != 0 && errno == ESRCH;
    errno = saved_errno;
    return is_gone;
}

void threads_reap(void)
{
    agent_lock();
    for (AgentThread *next, *thread = threads; thread; thread = next) {
        next = thread->next;
        if (thread->is_adopted && thread_is_gone(thread->id))
            dismiss(thread);
    }
    agent_unlock();
}

void threads_release(void)
{
    agent_lock();
    for (AgentThread *thread = threads; thread; thread = thread->next)
        clear_streams(thread, 0);
    last_number = 0;
    agent_unlock();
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
    if (thread->number)
        sampler_update_thread(&thread->sampler, thread->id);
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
