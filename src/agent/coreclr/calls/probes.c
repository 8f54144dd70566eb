#include "agent/coreclr/calls/probes.h"

#include "agent/core/pause.h"
#include "agent/core/status.h"
#include "agent/core/threads.h"
#include "agent/coreclr/callbacks.h"
#include "agent/coreclr/names/naming.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    MOST_METHODS = 1 << 22,
    /* It stands in for a method while the cost of an event is measured. */
    INDEX_FOR_MEASURING = 1,
};

/* Only the pages that are written take memory, and it never moves. */
typedef struct {
    _Atomic uint32_t numbers[MOST_METHODS]; /* in the trace; 0 until the first call */
    ProbedMethod methods[MOST_METHODS];
} MethodTable;

/* Every call reads these, so they share a cache line with nothing that is written often. */
static struct {
    _Alignas(64) _Atomic int32_t gate;
    MethodTable *table;
    bool times_calls;
} shared;

static uint32_t last_index;

static uint32_t known_number(uint32_t index)
{
    return atomic_load_explicit(&shared.table->numbers[index], memory_order_relaxed);
}

static uint32_t number_of(uint32_t index)
{
    ProbedMethod method = shared.table->methods[index];
    if (!known_number(index) && method.metadata) {
        probes_begin_aside(TRACE_FRAME_PROFILER);
        shared.table->numbers[index] =
            naming_definition(method.metadata, method.image, method.token);
        probes_end_aside(TRACE_FRAME_PROFILER);
    }
    return known_number(index);
}

/* A method may be called between a P/Invoke and the reading of its errno. */
OFF_THE_HOT_PATH static void probe_slowly(uint32_t index, void (*record)(AgentThread *, uint32_t))
{
    if (!status_is_recording() || !callbacks_enter())
        return;
    int saved = errno;
    AgentThread *thread = thread_attach();
    if (thread)
        record(thread, index);
    errno = saved;
    callbacks_leave();
}

static void record_count(AgentThread *thread, uint32_t index)
{
    TraceCounter *counter =
        counters_insert(&thread->counters, (uint64_t)index * 2, number_of(index));
    if (!counter)
        return;
    counter->count++;
    counters_add_shortcut(&thread->counters, index, counter);
}

/* It fits in one line of the instruction cache. */
__attribute__((aligned(64))) static void count(uint32_t index)
{
    TraceCounter *counter = counters_at(&current_thread->counters, index);
    if (counter)
        counter->count++;
    else
        probe_slowly(index, record_count);
}

static FrameKey frame_key(uint32_t index)
{
    return (FrameKey)(uintptr_t)index; /* NOLINT(performance-no-int-to-ptr): never followed */
}

static void record_enter(AgentThread *thread, uint32_t index)
{
    calls_enter(&thread->calls, frame_key(index), number_of(index));
}

static void enter(uint32_t index)
{
    if (!calls_try_enter(&current_thread->calls, frame_key(index), known_number(index)))
        probe_slowly(index, record_enter);
}

static void record_leave(AgentThread *thread, uint32_t index)
{
    calls_leave(&thread->calls, frame_key(index));
}

static void leave(uint32_t index)
{
    if (!calls_try_leave(&current_thread->calls, frame_key(index)))
        probe_slowly(index, record_leave);
}

static FrameKey innermost_frame(void)
{
    const AgentThread *thread = current_thread;
    return thread->calls.top && !thread->has_leftovers ? *thread->calls.top : NULL;
}

void probes_leave_if_innermost(uint32_t index)
{
    if (innermost_frame() == frame_key(index))
        leave(index);
}

void probes_begin_aside(uint32_t frame)
{
    if (innermost_frame())
        calls_begin_aside(&current_thread->calls, frame);
}

void probes_end_aside(uint32_t frame)
{
    if (innermost_frame())
        calls_end_aside(&current_thread->calls, frame);
}

/* As a rewritten method does, with nothing between. */
static void enter_and_leave(void)
{
    static void (*const volatile probes[])(uint32_t) = {enter, leave};
    probes[0](INDEX_FOR_MEASURING);
    probes[1](INDEX_FOR_MEASURING);
}

bool probes_begin(bool times_calls)
{
    void *table = shared.table ? shared.table
                               : mmap(NULL, sizeof(MethodTable), PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED) {
        status_fail("cannot reserve memory for the table of methods", errno);
        return false;
    }
    /* Huge pages would take 4 MB for the first method. */
    madvise(table, sizeof(MethodTable), MADV_NOHUGEPAGE);
    shared.table = table;
    shared.times_calls = times_calls;
    last_index = INDEX_FOR_MEASURING;
    shared.table->numbers[INDEX_FOR_MEASURING] = TRACE_FIRST_METHOD;
    AgentThread *thread = times_calls ? thread_attach() : NULL;
    if (thread)
        calls_measure_cost(&thread->calls, enter_and_leave);
    probes_follow_pause();
    return true;
}

/* Timed calls go on through a pause, to keep track of the stack. */
void probes_follow_pause(void)
{
    shared.gate = shared.times_calls || !pause_is_on();
}

void probes_end(void)
{
    shared.gate = false;
}

void probes_release(void)
{
    if (shared.table)
        madvise(shared.table, sizeof(MethodTable), MADV_DONTNEED);
}

uint32_t probes_add(ProbedMethod method)
{
    if (last_index == MOST_METHODS - 1) {
        status_fail("the program has more than four million methods to record", 0);
        return 0;
    }
    probes_move(++last_index, method);
    return last_index;
}

void probes_move(uint32_t index, ProbedMethod method)
{
    shared.table->methods[index] = method;
}

IlProbes probes_for(uint32_t index, ProbeLayout layout)
{
    return (IlProbes){.layout = layout,
                      .method = index,
                      .gate = (uintptr_t)&shared.gate,
                      .enter = (uintptr_t)(layout == PROBES_AT_ENTRY ? count : enter),
                      .leave = (uintptr_t)leave};
}
