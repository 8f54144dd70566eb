#include "agent/jvmti/counts/counter_pages.h"

#include "agent/core/os/arena.h"
#include "agent/core/os/lock.h"
#include "agent/core/status.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    NO_OWNER = -1
};

typedef struct CountingThread {
    Pages pages; /* CounterPage *, by group */
    struct CountingThread *next;
    struct CountingThread **link;
} CountingThread;

const CounterPage no_counter_page = {NO_OWNER};

static AGENT_THREAD_LOCAL CountingThread *own;
static AGENT_THREAD_LOCAL bool ignores_own;
static pthread_key_t exit_key;
static uint64_t *rows;
static bool ignores_row[ROW_THREADS];
static int64_t *table;

/* Java code may still look at a page that has changed hands, so none is ever unmapped. */
static Arena arena;
static CounterPage *free_pages;
static CountingThread *threads;
static CountingThread *free_threads;
static Pages of_ended_threads; /* uint64_t, by counter */

static size_t group_count(const CountingThread *thread)
{
    return thread->pages.size / sizeof(CounterPage *);
}

static CounterPage **pages_of(const CountingThread *thread)
{
    return thread->pages.bytes;
}

static void add_counts(uint64_t *totals, size_t group, const uint64_t counts[PAGE_COUNTERS])
{
    for (size_t i = 0; i < PAGE_COUNTERS; i++)
        totals[group * PAGE_COUNTERS + i] += __atomic_load_n(&counts[i], __ATOMIC_RELAXED);
}

static int64_t entry_for(const CounterPage *page)
{
    return (int64_t)((uintptr_t)page - (uintptr_t)&no_counter_page);
}

/* A page that stayed in the table could be found by its next owner, for the wrong counters. */
static void leave_table(CounterPage *page)
{
    if (page->place)
        __atomic_compare_exchange_n(page->place, &(int64_t){entry_for(page)}, 0, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static void on_thread_exit(void *state)
{
    CountingThread *thread = state;
    own = NULL;
    agent_lock();
    for (size_t group = 0; group < group_count(thread); group++) {
        CounterPage *page = pages_of(thread)[group];
        if (!page)
            continue;
        add_counts(of_ended_threads.bytes, group, page->counts);
        leave_table(page);
        *page = (CounterPage){NO_OWNER, .next_free = free_pages};
        free_pages = page;
        pages_of(thread)[group] = NULL;
    }
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    thread->next = free_threads;
    free_threads = thread;
    agent_unlock();
}

bool counter_pages_start(void)
{
    static bool has_key;
    int error = has_key ? 0 : pthread_key_create(&exit_key, on_thread_exit);
    if (error)
        status_fail("cannot watch for the end of threads", error);
    has_key = !error;
    return !error;
}

static void *map_sparse(size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    /* A huge page would fill 2 MB for each entry. */
    madvise(bytes, size, MADV_NOHUGEPAGE);
    return bytes;
}

uint64_t *counter_pages_rows(void)
{
    return rows ? rows : (rows = map_sparse(sizeof(uint64_t[ROW_THREADS][ROW_COUNTERS])));
}

int64_t *counter_pages_table(void)
{
    return table ? table : (table = map_sparse(sizeof(int64_t[COUNTER_SLOTS][COUNTER_GROUPS])));
}

static CountingThread *enlist(void)
{
    CountingThread *thread = free_threads ? free_threads : arena_take(&arena, sizeof *thread);
    if (!thread)
        return NULL;
    free_threads = thread->next;
    thread->next = threads;
    thread->link = &threads;
    if (threads)
        threads->link = &thread->next;
    return threads = thread;
}

OFF_THE_HOT_PATH static CounterPage *add_own_page(size_t group)
{
    if (ignores_own)
        return NULL;
    CounterPage *page = NULL;
    agent_lock();
    /* The room to fold it is made now, so that the end of a thread cannot fail. */
    if ((own || (own = enlist())) && pages_reserve(&own->pages, (group + 1) * sizeof page) &&
        pages_reserve(&of_ended_threads, (group + 1) * sizeof page->counts) &&
        (page = free_pages ? free_pages : arena_take(&arena, sizeof *page))) {
        free_pages = page->next_free;
        pages_of(own)[group] = page;
    }
    agent_unlock();
    pthread_setspecific(exit_key, own);
    return page;
}

static CounterPage *count(uint32_t counter)
{
    size_t group = counter >> COUNTER_PAGE_BITS;
    const CountingThread *thread = own;
    CounterPage *page = thread && group < group_count(thread) ? pages_of(thread)[group] : NULL;
    if (page || (page = add_own_page(group))) {
        uint64_t *calls = &page->counts[counter % PAGE_COUNTERS];
        __atomic_store_n(calls, *calls + 1, __ATOMIC_RELAXED);
    }
    return page;
}

void counter_pages_count(uint32_t counter)
{
    count(counter);
}

void counter_pages_miss(int64_t thread_id, uint32_t counter)
{
    CounterPage *page = count(counter);
    /* Threads that are attaching all have the id 0. */
    if (!page || thread_id == 0)
        return;
    if (page->owner != thread_id) {
        leave_table(page);
        page->owner = thread_id;
        page->place = &table[(uint64_t)thread_id % COUNTER_SLOTS * COUNTER_GROUPS +
                             (counter >> COUNTER_PAGE_BITS)];
    }
    __atomic_store_n(page->place, entry_for(page), __ATOMIC_RELEASE);
}

void counter_pages_ignore_thread(void)
{
    ignores_own = true;
}

void counter_pages_ignore_row(int64_t thread_id)
{
    if (thread_id > 0 && thread_id < ROW_THREADS)
        __atomic_store_n(&ignores_row[thread_id], true, __ATOMIC_RELAXED);
}

static void add_row(uint64_t *totals, size_t groups, const uint64_t *row)
{
    for (size_t group = 0; group < groups && group < ROW_COUNTERS / PAGE_COUNTERS; group++) {
        const uint64_t *counts = row + group * PAGE_COUNTERS;
        /* Most were never written, and this is the quickest way to tell. */
        if (memcmp(counts, no_counter_page.counts, sizeof no_counter_page.counts) != 0)
            add_counts(totals, group, counts);
    }
}

bool counter_pages_sum(Pages *totals, uint32_t count)
{
    size_t groups = count / PAGE_COUNTERS + 1;
    size_t size = groups * sizeof no_counter_page.counts;
    agent_lock();
    bool has_room = pages_reserve(totals, size) && pages_reserve(&of_ended_threads, size);
    if (has_room)
        memcpy(totals->bytes, of_ended_threads.bytes, size);
    for (const CountingThread *thread = threads; has_room && thread; thread = thread->next) {
        for (size_t group = 0; group < groups && group < group_count(thread); group++) {
            if (pages_of(thread)[group])
                add_counts(totals->bytes, group, pages_of(thread)[group]->counts);
        }
    }
    agent_unlock();
    for (size_t row = 1; has_room && rows && row < ROW_THREADS; row++) {
        if (!__atomic_load_n(&ignores_row[row], __ATOMIC_RELAXED))
            add_row(totals->bytes, groups, rows + row * ROW_COUNTERS);
    }
    return has_room;
}
