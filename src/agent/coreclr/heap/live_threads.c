#include "agent/coreclr/heap/live_threads.h"

#include "agent/core/os/pages.h"

#include <pthread.h>

enum {
    INFO_ENUMERATE_THREADS = 71,
    ENUMERATOR_NEXT = 7,
};

typedef struct {
    Pages threads;
    size_t count;
} ThreadList;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool notes_ends;
static ThreadList listed;
static ThreadList ended;

static bool add(ThreadList *list, ClrThread thread)
{
    bool has_room = pages_reserve(&list->threads, (list->count + 1) * sizeof thread);
    if (has_room)
        ((ClrThread *)list->threads.bytes)[list->count++] = thread;
    return has_room;
}

static bool has_ended(ClrThread thread)
{
    for (size_t i = 0; i < ended.count; i++) {
        if (((ClrThread *)ended.threads.bytes)[i] == thread)
            return true;
    }
    return false;
}

/* The runtime is asked outside the lock, since an ending thread may hold the one that it takes. */
void live_threads_list(void)
{
    pthread_mutex_lock(&lock);
    notes_ends = true;
    pthread_mutex_unlock(&lock);
    ComObject *list = NULL;
    if (CLR_INFO(INFO_ENUMERATE_THREADS, ComObject **)(clr.info, &list) < 0)
        return;
    ClrThread thread;
    uint32_t count;
    while (COM_METHOD(list, ENUMERATOR_NEXT, uint32_t, ClrThread *, uint32_t *)(list, 1, &thread,
                                                                                &count) == COM_OK)
        add(&listed, thread);
    com_release(list);
}

void live_threads_visit(void (*visit)(ClrThread thread))
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; notes_ends && i < listed.count; i++) {
        ClrThread thread = ((ClrThread *)listed.threads.bytes)[i];
        if (!has_ended(thread))
            visit(thread);
    }
    pthread_mutex_unlock(&lock);
}

void live_threads_note_end(ClrThread thread)
{
    pthread_mutex_lock(&lock);
    notes_ends = notes_ends && add(&ended, thread);
    pthread_mutex_unlock(&lock);
}

void live_threads_forget(void)
{
    pthread_mutex_lock(&lock);
    notes_ends = false;
    listed.count = ended.count = 0;
    pages_release(&listed.threads);
    pages_release(&ended.threads);
    pthread_mutex_unlock(&lock);
}
