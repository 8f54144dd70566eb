/* Runs the native unwinder with no runtime, for tests/record/test_unwind.py. */
#include "agent/core/unwind/libraries.h"
#include "agent/core/unwind/unwind.h"

#include <alloca.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

static void *load(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    libraries_update(NULL);
    return library;
}

static void print_place(Place place)
{
    static const char *const kinds[] = {"unchanged", "undefined", "unsupported", "is", "at"};
    printf(" %s:%u%+d", kinds[place.kind], place.base, place.offset);
}

/* The rule at each offset into the library that stdin lists. */
static void print_rules(const char *path)
{
    struct link_map *library = NULL;
    dlinfo(load(path), RTLD_DI_LINKMAP, &library);
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        uintptr_t address = library->l_addr + strtoul(line, NULL, 16);
        UnwindTable table = {0};
        libraries_find(address, &table);
        FrameRule rule = frame_rule_find(&table, address);
        printf("%d", rule.kind);
        print_place(rule.cfa);
        print_place(rule.return_address);
        print_place(rule.fp);
        putchar('\n');
    }
}

/* A walk is right if it passes this return address and ends where the thread began. */
static _Thread_local volatile uintptr_t landmark;
static atomic_long right_walks;
static atomic_long wrong_walks;
static atomic_long walks_through_handler;
static atomic_uintptr_t wrong_at;
static volatile double sink;

static void check_walk(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    if (!landmark)
        return;
    NativeFrame frame = unwind_frame_of(context);
    uintptr_t leaf = frame.pc;
    StackBounds stack = stack_bounds_from(frame.sp);
    bool has_passed = false;
    bool has_met_handler = false;
    UnwindStep step;
    while ((step = unwind_step(&frame, stack)) < UNWIND_AT_END) {
        has_passed |= frame.pc == landmark;
        has_met_handler |= frame.is_interrupted;
    }
    walks_through_handler += has_met_handler;
    if (has_passed && step == UNWIND_AT_END) {
        right_walks++;
    } else {
        wrong_walks++;
        wrong_at = leaf;
    }
}

static int compare_roots(const void *left, const void *right)
{
    return cbrt(*(const int *)left) < cbrt(*(const int *)right) ? -1 : 1;
}

/* A stack that is both realigned and of varying size needs expressions in its table. */
OWN_FRAME static void sort_on_realigned_stack(size_t count)
{
    _Alignas(64) char text[64];
    int *numbers = alloca(count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (int)(i * 7919 % 101);
    qsort(numbers, count, sizeof *numbers, compare_roots);
    sink = snprintf(text, sizeof text, "%g", sink / numbers[1]);
}

static void work_in_handler(int signal)
{
    for (int i = 0; i < 20 * signal; i++)
        sink = sink / 2 + i;
}

static unsigned char *(*sha256)(const void *bytes, size_t size, unsigned char *digest);

/* Callbacks from libc, lazy binding, the PLT, the vDSO, a signal frame, and perhaps OpenSSL. */
static void work(void)
{
    static volatile size_t count = 12;
    sort_on_realigned_stack(count);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    raise(SIGUSR1);
    static const char zeros[256];
    unsigned char digest[32];
    if (sha256)
        sha256(zeros, sizeof zeros, digest);
}

OWN_FRAME static void under_landmark(void (*function)(void))
{
    landmark = (uintptr_t)__builtin_return_address(0);
    function();
    landmark = 0;
}

#if defined(__x86_64__)
static void toggle_trap_flag(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] ^= 0x100;
}

static void work_by_single_steps(void)
{
    sigaction(SIGUSR2,
              &(struct sigaction){.sa_sigaction = toggle_trap_flag, .sa_flags = SA_SIGINFO}, NULL);
    raise(SIGUSR2);
    work();
    raise(SIGUSR2);
}
#endif

static void work_under_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGTRAP};
    event._sigev_un._tid = gettid();
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 200000}, {0, 200000}}, NULL);
    for (long goal = right_walks + wrong_walks + 2000; right_walks + wrong_walks < goal;)
        work();
    timer_delete(timer);
}

static void *run_under_timer(void *unused)
{
    under_landmark(work_under_timer);
    return unused;
}

static void walk(const char *crypto)
{
    if (crypto)
        *(void **)&sha256 = dlsym(load(crypto), "SHA256");
    unsigned char digest[32];
    if (sha256)
        sha256("", 0, digest); /* its first call takes millions of instructions */
    libraries_update(NULL);
    signal(SIGUSR1, work_in_handler);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = check_walk, .sa_flags = SA_SIGINFO},
              NULL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
#if defined(__x86_64__)
    under_landmark(work_by_single_steps);
#endif
    run_under_timer(NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, run_under_timer, NULL);
    pthread_join(thread, NULL);
    Dl_info place = {.dli_fname = "nowhere"};
    dladdr((void *)wrong_at, &place);
    printf("%ld %ld %ld %s+%" PRIxPTR "\n", right_walks, wrong_walks, walks_through_handler,
           place.dli_fname, wrong_at - (uintptr_t)place.dli_fbase);
}

static atomic_uintptr_t passing_code;
static atomic_long unloads;
static atomic_long times_known_after_unloading;

static void *load_and_unload(void *path)
{
    for (; unloads < 300; unloads++) {
        void *library = load(path);
        passing_code = (uintptr_t)dlsym(library, "ns_get16");
        if (!unwind_is_native(passing_code))
            abort();
        dlclose(library);
        sched_yield();
        libraries_update(NULL);
        times_known_after_unloading += unwind_is_native(passing_code);
    }
    return NULL;
}

static uintptr_t plausible_word(StackBounds stack)
{
    uintptr_t choices[] = {passing_code + (uintptr_t)random() % 20000,
                           (uintptr_t)qsort + (uintptr_t)random() % 500000,
                           stack.low - 64 + (uintptr_t)random() % 528 * 8,
                           (uintptr_t)random() * (uintptr_t)random(), -(uintptr_t)(random() % 32)};
    return choices[(size_t)random() % (sizeof choices / sizeof *choices)];
}

/* Walks nonsense, on a stack that is not the thread's and lies between two unreadable pages, while
 * the library that it points into comes and goes. */
static void walk_nonsense(char *path)
{
    const size_t guard = 1 << 16;
    char *area = mmap(NULL, 3 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(area + guard, guard, PROT_READ | PROT_WRITE);
    libraries_update(NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, load_and_unload, path);
    long steps = 0;
    for (long round = 0; unloads < 300 || round < 200; round++) {
        StackBounds stack =
            stack_bounds_from((uintptr_t)area + (round % 2 ? guard : 2 * guard - 4096));
        for (uintptr_t at = stack.low; at < stack.high; at += sizeof at)
            *(uintptr_t *)at = plausible_word(stack);
        for (int i = 0; i < 500; i++) {
            NativeFrame frame = {.pc = plausible_word(stack),
                                 .sp = plausible_word(stack),
                                 .fp = plausible_word(stack),
                                 .lr = plausible_word(stack),
                                 .is_interrupted = i % 2};
            while (unwind_step(&frame, stack) < UNWIND_AT_END)
                steps++;
        }
    }
    pthread_join(thread, NULL);
    StackBounds in_guard = stack_bounds_from((uintptr_t)area + 64);
    printf("%ld %ld %" PRIuPTR "\n", steps, times_known_after_unloading,
           in_guard.high - in_guard.low);
}

int main(int count, char **arguments)
{
    if (count == 3 && strcmp(arguments[1], "rules") == 0)
        print_rules(arguments[2]);
    else if (count >= 2 && strcmp(arguments[1], "walk") == 0)
        walk(arguments[2]);
    else if (count == 3 && strcmp(arguments[1], "nonsense") == 0)
        walk_nonsense(arguments[2]);
    else
        return 2;
    return 0;
}
