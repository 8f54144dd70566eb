#include "agent/core/sampling/perf_event.h"

#include "agent/core/os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Copying the page tables of a larger process would stall it. */
    MOST_KILOBYTES_TO_FORK = 512 << 10,
};

static const char *_Atomic refusal;
static atomic_bool filter_is_harmless;
static _Atomic size_t page_size;

static PerfEvent *refuse(const char *reason)
{
    refusal = reason;
    return NULL;
}

const char *perf_events_refusal(void)
{
    return refusal;
}

void perf_events_note_refusal(const char *reason)
{
    refusal = reason;
}

/* This file polls and closes by system call too, since the C library's functions would act on a
 * request to cancel the thread, wherever the signal found it. */
static int open_descriptor(const struct perf_event_attr *wanted, pid_t thread)
{
    return (int)syscall(SYS_perf_event_open, wanted, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool is_under_filter(void)
{
    return prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER;
}

/* Some seccomp filters, such as systemd's, kill whoever makes a call that they forbid. So a child
 * tries it. That child sends no signal when it ends, and the program's waits do not see it. */
static const char *try_filter(void)
{
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0 || usage.ru_maxrss > MOST_KILOBYTES_TO_FORK)
        return "the process has a seccomp filter, and is too large to try it in a child";
    long child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0L);
        descriptors_go_private();
        open_descriptor(NULL, 0);
        _exit(0);
    }
    int status = -1;
    if (child > 0)
        waitpid((pid_t)child, &status, (int)__WCLONE);
    return status == 0 ? NULL : "a seccomp filter forbids them";
}

/* A new descriptor would take the place of one that is closed; see descriptor.h. */
static bool has_standard_descriptors(void)
{
    struct pollfd standard[] = {{STDIN_FILENO}, {STDOUT_FILENO}, {STDERR_FILENO}};
    syscall(SYS_ppoll, standard, sizeof standard / sizeof *standard, &(struct timespec){0}, NULL,
            0L);
    return !((standard[0].revents | standard[1].revents | standard[2].revents) & POLLNVAL);
}

static const char *explain(int error)
{
    switch (error) {
    case EACCES:
        return "kernel.perf_event_paranoid or a security module forbids them";
    case EPERM:
        return "a seccomp filter or a security module forbids them";
    case EMFILE:
    case ENFILE:
        return "the process had no descriptor to spare";
    case ESRCH:
        return refusal; /* the thread has ended */
    default:
        return "the kernel does not offer them";
    }
}

static PerfEvent *start(int fd, pid_t thread, int signal, bool is_once)
{
    struct f_owner_ex owner = {F_OWNER_TID, thread};
    if (fcntl(fd, F_SETOWN_EX, &owner) != 0 || fcntl(fd, F_SETSIG, signal) != 0 ||
        fcntl(fd, F_SETFL, O_ASYNC) != 0)
        return refuse(explain(errno));
    void *page = mmap(NULL, page_size, PROT_READ, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED)
        return refuse("each needs a page of locked memory, and `ulimit -l` allows no more");
    if (ioctl(fd, is_once ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE, is_once) == 0)
        return page;
    perf_event_close(page);
    return refuse(explain(errno));
}

static struct perf_event_attr describe(uint64_t period_ns)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = PERF_ATTR_SIZE_VER0,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .disabled = true,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
}

static bool may_open(void)
{
    if (!filter_is_harmless && is_under_filter())
        refuse("the program has put itself under a seccomp filter");
    else if (!has_standard_descriptors())
        refuse("stdin, stdout or stderr was closed");
    else
        return true;
    return false;
}

static PerfEvent *open_event(pid_t thread, int signal, uint64_t period_ns, bool is_once)
{
    if (!may_open())
        return NULL;
    struct perf_event_attr wanted = describe(period_ns);
    int fd = open_descriptor(&wanted, thread);
    if (fd < 0)
        return refuse(explain(errno));
    PerfEvent *event = start(fd, thread, signal, is_once);
    syscall(SYS_close, fd);
    return event;
}

PerfEvent *perf_event_open_once(pid_t thread, int signal, uint64_t after_ns)
{
    return open_event(thread, signal, after_ns, true);
}

PerfEvent *perf_event_open_periodic(pid_t thread, int signal, uint64_t interval_ns)
{
    return open_event(thread, signal, interval_ns, false);
}

void perf_event_close(PerfEvent *event)
{
    if (event)
        munmap(event, page_size);
}

/* The slow call reserves a descriptor's number all the while, so it gets a table of its own. */
static void *open_first_event(void *unused)
{
    descriptors_go_private();
    struct perf_event_attr wanted = describe(0);
    int fd = open_descriptor(&wanted, 0);
    refusal = fd < 0 ? explain(errno) : NULL;
    if (fd >= 0)
        close(fd);
    return unused;
}

bool perf_events_prepare(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    bool has_filter = is_under_filter();
    refusal = has_filter ? try_filter() : NULL;
    filter_is_harmless = has_filter && !refusal;
    pthread_t opener;
    if (!refusal && may_open() && pthread_create(&opener, NULL, open_first_event, NULL) == 0)
        pthread_join(opener, NULL);
    return !refusal;
}
