#include "agent/core/trace/fault_guard.h"

#include "agent/core/os/arena.h"
#include "agent/core/os/pages.h"
#include "agent/core/status.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* The handler reads these with no lock, so they are used again but never freed. */
struct GuardedMapping {
    _Atomic uintptr_t start;
    _Atomic size_t size; /* 0 while it is free */
    int fd;
    uint64_t offset;
    GuardedMapping *next;
    GuardedMapping *next_free;
};

static Arena arena;
static GuardedMapping *_Atomic mappings;
static GuardedMapping *free_mappings;
static size_t page_size;
static struct sigaction runtimes_action;

GuardedMapping *fault_guard_add(void *start, size_t size, int fd, uint64_t offset)
{
    GuardedMapping *mapping = free_mappings;
    if (mapping) {
        free_mappings = mapping->next_free;
    } else if ((mapping = arena_take(&arena, sizeof *mapping))) {
        mapping->next = mappings;
        mappings = mapping;
    } else {
        return NULL;
    }
    mapping->start = (uintptr_t)start;
    mapping->fd = fd;
    mapping->offset = offset;
    mapping->size = size;
    return mapping;
}

void fault_guard_remove(GuardedMapping *mapping)
{
    if (!mapping)
        return;
    mapping->size = 0;
    mapping->next_free = free_mappings;
    free_mappings = mapping;
}

static bool make_page_private(const GuardedMapping *mapping, uintptr_t page)
{
    void *copy = mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return false;
    off_t offset = (off_t)(mapping->offset + page - mapping->start);
    bool is_in_file = pread(mapping->fd, copy, page_size, offset) > 0;
    status_fail(is_in_file ? "cannot write the trace" : "something truncated the trace",
                is_in_file ? ENOSPC : 0);
    return mremap(copy, page_size, page_size, MREMAP_MAYMOVE | MREMAP_FIXED, page) != MAP_FAILED;
}

static bool mend(uintptr_t address)
{
    const GuardedMapping *mapping = mappings;
    while (mapping && address - mapping->start >= mapping->size)
        mapping = mapping->next;
    return mapping && make_page_private(mapping, address - address % page_size);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool is_mended = info->si_code > 0 && mend((uintptr_t)info->si_addr);
    errno = saved_errno;
    if (is_mended)
        return;
    if (runtimes_action.sa_handler == SIG_DFL || runtimes_action.sa_handler == SIG_IGN) {
        sigaction(signal, &runtimes_action, NULL);
        raise(signal);
    } else if (runtimes_action.sa_flags & SA_SIGINFO) {
        runtimes_action.sa_sigaction(signal, info, context);
    } else {
        runtimes_action.sa_handler(signal);
    }
}

void fault_guard_install(void)
{
    static bool is_installed;
    struct sigaction action;
    /* Once only: a later handler may pass faults on to ours, which must not pass them back. */
    if (is_installed || sigaction(SIGBUS, NULL, &action) != 0)
        return;
    is_installed = true;
    page_size = pages_round_up(1);
    runtimes_action = action;
    action.sa_sigaction = on_fault;
    action.sa_flags |= SA_SIGINFO;
    sigaction(SIGBUS, &action, NULL);
}
