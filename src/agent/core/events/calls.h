/* Writes one thread's timed enters and leaves. Runtimes raise leaves for frames that never entered
 * and skip others, so a shadow stack matches them up: the trace is always well nested.
 *
 * The `try` functions are the per-event path. When one returns false, call the plain function. */
#pragma once

#include "agent/core/events/call_clock.h"
#include "agent/core/options/options.h"
#include "agent/core/os/pages.h"
#include "format/trace/call_steps.h"
#include "format/trace/container.h"

/* What the runtime calls a method, compared but never followed. */
typedef const void *FrameKey;

typedef struct {
    uint64_t lengths; /* as in the chunk's header: steps below, bytes of words above */
    /* With fewer steps than this, one more is sure of room in both lanes and on the stack. */
    uint32_t quick_steps;
    FrameKey *top; /* the innermost frame, or a NULL under the outermost */
    ChunkHeader *chunk;
    uint8_t *words;
    CallClock clock;

    uint32_t step_capacity;
    uint32_t word_capacity;
    uint32_t thread;
    uint32_t sequence;
    /* The innermost frames that are not in the trace: too deep, or entered during a pause. */
    uint32_t unwritten;
    Pages unwritten_methods; /* uint32_t, outermost first */
    Pages stack;
    /* An entry by which the runtime's own code finds this writer, or NULL. It is set to 0 before
     * the writer's memory goes. */
    int64_t *claim;
} CallWriter;

void calls_configure(const AgentOptions *options);

/* `method` is a number from names_intern(). */
void calls_enter(CallWriter *writer, FrameKey key, uint32_t method);
/* Closes the innermost frame of `key` and all inside it; nothing if there is none. */
void calls_leave(CallWriter *writer, FrameKey key);
/* Opens a frame again that was closed for a while. That is no new call. */
void calls_resume(CallWriter *writer, FrameKey key, uint32_t method);
size_t calls_depth(const CallWriter *writer);
/* Closes all frames but the outermost `depth`. */
void calls_leave_to(CallWriter *writer, size_t depth);
/* Makes `top` valid before the first enter. False if there is no memory. */
bool calls_prepare(CallWriter *writer);
void calls_give_up_claim(CallWriter *writer);
/* Until the matching end, time belongs to TRACE_FRAME_COMPILER or TRACE_FRAME_PROFILER. */
void calls_begin_aside(CallWriter *writer, uint32_t frame);
void calls_end_aside(CallWriter *writer, uint32_t frame);
/* From any thread: sends the next event down the slow path, where it sees a new pause. */
void calls_interrupt(CallWriter *writer);
void calls_close(CallWriter *writer);
/* The same without touching the trace, for a writer of a recording that is over. */
void calls_discard(CallWriter *writer);

/* Measures what an event adds to the times around it, and writes that to the trace.
 * `enter_and_leave` must raise one of each on `writer`, which is unused so far and is left so. */
void calls_measure_cost(CallWriter *writer, void (*enter_and_leave)(void));

static inline void calls_commit_step(CallWriter *writer, uint64_t lengths, uint8_t step,
                                     uint64_t word_bytes)
{
    ChunkHeader *chunk = writer->chunk;
    ((uint8_t *)(chunk + 1))[(uint32_t)lengths] = step;
    lengths += word_bytes << 32 | 1;
    writer->lengths = lengths;
    __atomic_store_n(&chunk->lengths, lengths, __ATOMIC_RELEASE);
}

static inline bool calls_try_enter(CallWriter *writer, FrameKey key, uint32_t method)
{
    uint64_t lengths = writer->lengths;
    uint64_t units;
    if ((uint32_t)lengths >= __atomic_load_n(&writer->quick_steps, __ATOMIC_RELAXED) ||
        !method_fits_one_word(method) || !call_clock_try_read(&writer->clock, &units))
        return false;
    *++writer->top = key;
    *(uint16_t *)(writer->words + (lengths >> 32)) = (uint16_t)method;
    calls_commit_step(writer, lengths, step_make(units, true), sizeof(uint16_t));
    return true;
}

static inline bool calls_try_leave(CallWriter *writer, FrameKey key)
{
    uint64_t lengths = writer->lengths;
    uint64_t units;
    if ((uint32_t)lengths >= __atomic_load_n(&writer->quick_steps, __ATOMIC_RELAXED) ||
        *writer->top != key || !call_clock_try_read(&writer->clock, &units))
        return false;
    writer->top--;
    calls_commit_step(writer, lengths, step_make(units, false), 0);
    return true;
}
