#include "agent/core/events/calls.h"

#include "agent/core/pause.h"
#include "agent/core/status.h"
#include "agent/core/trace/names.h"
#include "agent/core/trace/spool.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CHUNK_STEPS = 1024,
    CHUNK_GROWTH = 8,
    /* Kept free for the step that fills a chunk and the one that marks the change of chunk. */
    SPARE_STEPS = 1,
    SPARE_WORDS = 2 * STEP_MAX_WORDS,
    COST_ROUNDS = 31,
    COST_PAIRS = 128,
};

typedef enum {
    NOT_RESUMED,
    RESUMED_NOW,
    RESUMED_AFTER_PAUSE, /* and dated to the end of that pause */
} Resumption;

static uint32_t steps_per_chunk;
static uint32_t depth_limit;
static bool may_tick;
/* Their addresses are the keys of the frames that are not methods. */
static const char aside_keys[TRACE_FIRST_METHOD];

void calls_configure(const AgentOptions *options)
{
    steps_per_chunk = options->chunk_events;
    depth_limit = options->call_depth;
    may_tick = !options->exact_times;
    clock_calibrate();
}

size_t calls_depth(const CallWriter *writer)
{
    return writer->top ? (size_t)(writer->top - (FrameKey *)writer->stack.bytes) : 0;
}

static bool reserve_frames(CallWriter *writer, size_t more)
{
    size_t depth = calls_depth(writer);
    if (!pages_reserve(&writer->stack, (1 + depth + more) * sizeof(FrameKey)))
        return false;
    writer->top = (FrameKey *)writer->stack.bytes + depth;
    return true;
}

bool calls_prepare(CallWriter *writer)
{
    return reserve_frames(writer, 1);
}

static uint32_t steps_taken(const CallWriter *writer)
{
    return (uint32_t)writer->lengths;
}

/* At one word each. */
static uint32_t steps_left(const CallWriter *writer)
{
    uint32_t words = (uint32_t)(writer->lengths >> 32) / sizeof(uint16_t);
    if (words >= writer->word_capacity || call_clock_wants_change(&writer->clock))
        return 0;
    uint32_t steps = writer->step_capacity - steps_taken(writer);
    return steps < writer->word_capacity - words ? steps : writer->word_capacity - words;
}

void calls_interrupt(CallWriter *writer)
{
    __atomic_store_n(&writer->quick_steps, 0, __ATOMIC_SEQ_CST);
}

static void set_quick_steps(CallWriter *writer)
{
    uint32_t steps = status_is_recording() && !pause_is_on() ? steps_left(writer) : 0;
    if (!steps || !(unit_clock.has_counter || writer->clock.is_ticked) || depth_limit ||
        writer->unwritten || !reserve_frames(writer, steps)) {
        __atomic_store_n(&writer->quick_steps, 0, __ATOMIC_RELAXED);
        return;
    }
    __atomic_store_n(&writer->quick_steps, steps_taken(writer) + steps, __ATOMIC_SEQ_CST);
    /* That store may have undone another thread's request to pause, so it is made again. */
    if (pause_is_on())
        calls_interrupt(writer);
}

/* `method` is 0 for a leave. */
static void put_step(CallWriter *writer, uint32_t method, Resumption resumption)
{
    uint64_t elapsed_ns = 0;
    uint64_t units = resumption == RESUMED_AFTER_PAUSE
                         ? call_clock_backdate(&writer->clock, pause_end_ns(), &elapsed_ns)
                         : call_clock_read(&writer->clock, steps_taken(writer), &elapsed_ns);
    uint16_t *start = (uint16_t *)(writer->words + (writer->lengths >> 32));
    uint16_t *end = units == STEP_ANCHOR ? words_put_anchor(start, elapsed_ns) : start;
    if (resumption != NOT_RESUMED)
        *end++ = WORD_RESUMED;
    if (method)
        end = words_put_method(end, method);
    calls_commit_step(writer, writer->lengths, step_make(units, method != 0),
                      (uint64_t)(end - start) * sizeof *end);
}

/* About half of all steps are enters. Room that stays unused would still have to be checksummed. */
static uint32_t words_for(uint32_t steps)
{
    return steps / 2 + steps / 32 + FIRST_CHUNK_STEPS / 4;
}

static uint32_t first_lane_size(uint32_t steps)
{
    return (uint32_t)chunk_align(steps + SPARE_STEPS);
}

static size_t payload_size(uint32_t steps)
{
    return first_lane_size(steps) + (words_for(steps) + SPARE_WORDS) * sizeof(uint16_t);
}

static void start_lanes(CallWriter *writer, ChunkHeader *chunk, uint32_t steps)
{
    writer->chunk = chunk;
    writer->lengths = 0;
    writer->step_capacity = steps;
    writer->word_capacity = words_for(steps);
    writer->words = (uint8_t *)(chunk + 1) + first_lane_size(steps);
}

/* The change is a frame of the profiler's, so that no method is charged for it. */
static bool next_chunk(CallWriter *writer)
{
    ChunkHeader *full = writer->chunk;
    if (full) {
        call_clock_end_chunk(&writer->clock);
        put_step(writer, TRACE_FRAME_PROFILER, NOT_RESUMED);
    }
    uint32_t steps = full ? writer->step_capacity * CHUNK_GROWTH : FIRST_CHUNK_STEPS;
    /* The first step ends that frame, and is not one of the events that were asked for. */
    steps = steps < steps_per_chunk ? steps : steps_per_chunk + (full != NULL);
    size_t depth = calls_depth(writer) - writer->unwritten;
    ChunkLabel label = {.kind = CHUNK_CALLS,
                        .thread = writer->thread,
                        .sequence = writer->sequence++,
                        .position = (uint32_t)depth + (full != NULL),
                        .second_lane = first_lane_size(steps)};
    call_clock_start_chunk(&writer->clock, steps_taken(writer), may_tick, &label);
    /* Frames that a first chunk resumes began before it. */
    if (!full && writer->unwritten)
        label.base_ns = writer->clock.anchor_ns = pause_end_ns();
    ChunkHeader *chunk = spool_acquire(label, payload_size(steps));
    if (!chunk)
        return false;
    spool_retire(full);
    start_lanes(writer, chunk, steps);
    call_clock_forgive_waits(&writer->clock);
    if (full)
        put_step(writer, 0, NOT_RESUMED);
    return true;
}

/* The stack must be as it was before the step. */
static void write_step(CallWriter *writer, uint32_t method, Resumption resumption)
{
    if (status_is_recording() && (steps_left(writer) > 0 || next_chunk(writer)))
        put_step(writer, method, resumption);
}

static bool is_within_limit(const CallWriter *writer, uint32_t method)
{
    return !depth_limit || method < TRACE_FIRST_METHOD ||
           calls_depth(writer) - writer->unwritten < depth_limit;
}

/* After a pause, enters the frames that were opened during it and are still open. */
static void resume_frames(CallWriter *writer)
{
    uint32_t *methods = writer->unwritten_methods.bytes;
    if (!writer->unwritten || pause_is_on())
        return;
    uint32_t done = 0;
    for (; writer->unwritten > 0 && is_within_limit(writer, methods[done]); writer->unwritten--)
        write_step(writer, methods[done++], RESUMED_AFTER_PAUSE);
    if (done)
        memmove(methods, methods + done, writer->unwritten * sizeof *methods);
}

static void push(CallWriter *writer, FrameKey key, uint32_t method, Resumption resumption)
{
    resume_frames(writer);
    if (!writer->unwritten && !pause_is_on() && is_within_limit(writer, method))
        write_step(writer, method, resumption);
    else if (pages_reserve(&writer->unwritten_methods, (writer->unwritten + 1) * sizeof method))
        ((uint32_t *)writer->unwritten_methods.bytes)[writer->unwritten++] = method;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): reserve_frames has set top */
    *++writer->top = key;
}

void calls_enter(CallWriter *writer, FrameKey key, uint32_t method)
{
    if (method && status_is_recording() && reserve_frames(writer, 1))
        push(writer, key, method, NOT_RESUMED);
    set_quick_steps(writer);
}

void calls_resume(CallWriter *writer, FrameKey key, uint32_t method)
{
    if (status_is_recording() && reserve_frames(writer, 1))
        push(writer, key, method, RESUMED_NOW);
    set_quick_steps(writer);
}

static void pop_to(CallWriter *writer, size_t depth)
{
    resume_frames(writer);
    for (; calls_depth(writer) > depth; writer->top--) {
        if (writer->unwritten)
            writer->unwritten--;
        else
            write_step(writer, 0, NOT_RESUMED);
    }
}

void calls_leave(CallWriter *writer, FrameKey key)
{
    const FrameKey *frames = writer->stack.bytes;
    size_t depth = status_is_recording() ? calls_depth(writer) : 0;
    while (depth > 0 && frames[depth] != key)
        depth--;
    /* An exception can unwind a frame that never raised an enter. */
    if (depth > 0)
        pop_to(writer, depth - 1);
    set_quick_steps(writer);
}

void calls_leave_to(CallWriter *writer, size_t depth)
{
    pop_to(writer, depth);
    set_quick_steps(writer);
}

void calls_begin_aside(CallWriter *writer, uint32_t frame)
{
    calls_enter(writer, &aside_keys[frame], frame);
}

void calls_end_aside(CallWriter *writer, uint32_t frame)
{
    calls_leave(writer, &aside_keys[frame]);
}

void calls_close(CallWriter *writer)
{
    pop_to(writer, 0);
    spool_retire(writer->chunk);
    calls_discard(writer);
}

void calls_give_up_claim(CallWriter *writer)
{
    if (writer->claim)
        __atomic_store_n(writer->claim, 0, __ATOMIC_RELEASE);
    writer->claim = NULL;
}

void calls_discard(CallWriter *writer)
{
    calls_give_up_claim(writer);
    pages_release(&writer->stack);
    pages_release(&writer->unwritten_methods);
    *writer = (CallWriter){.thread = writer->thread};
}

static int compare_durations(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* In picoseconds. The chunk is a scratch one. */
static uint64_t measure_cost(CallWriter *writer, void (*enter_and_leave)(void), bool is_ticked)
{
    const uint32_t steps = 4 * COST_PAIRS * STEP_MAX_WORDS;
    Pages scratch = {0};
    if (!pages_reserve(&scratch, sizeof(ChunkHeader) + payload_size(steps)))
        return 0;
    writer->clock = (CallClock){.is_ticked = is_ticked, .reading = ticker_ns()};
    uint64_t durations[COST_ROUNDS];
    for (int round = 0; round < COST_ROUNDS; round++) {
        start_lanes(writer, scratch.bytes, steps);
        set_quick_steps(writer);
        uint64_t start = clock_ns();
        for (int pair = 0; pair < COST_PAIRS; pair++)
            enter_and_leave();
        durations[round] = clock_ns() - start;
    }
    writer->chunk = NULL;
    calls_close(writer);
    pages_release(&scratch);
    qsort(durations, COST_ROUNDS, sizeof *durations, compare_durations);
    return durations[COST_ROUNDS / 2] * 1000 / 2 / COST_PAIRS;
}

void calls_measure_cost(CallWriter *writer, void (*enter_and_leave)(void))
{
    uint64_t exact_ps = measure_cost(writer, enter_and_leave, false);
    uint64_t ticked_ps = measure_cost(writer, enter_and_leave, true);
    Field fields[] = {field_number(exact_ps), field_number(ticked_ps), field_number(TICK_NS),
                      field_number(depth_limit)};
    names_add(RECORD_CALL_SETTINGS, fields, FIELD_COUNT(fields));
}
