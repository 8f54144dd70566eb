/* Writes one thread's timed enters and leaves. Runtimes raise leaves for frames that never entered
 * and skip others, so a shadow stack matches them up: the trace is always well nested.
 *
 * The `try` functions are the per-event path. When one returns false, call the plain function. */
#pragma once

#include "agent/core/call_clock.h"
#include "agent/core/options.h"
#include "agent/core/pages.h"
#include "format/call_steps.h"
#include "format/trace.h"

/* What the runtime calls a method, compared but never followed. */
typedef const void *FrameKey;

typedef struct {
    uint8_t *step;
    /* Below this, a step is sure of room in both lanes and on the stack. */
    uint8_t *quick_end;
    uint16_t *word;
    FrameKey *top; /* the innermost frame, or a NULL under the outermost */
    ChunkHeader *chunk;
    uint8_t *steps;
    uint16_t *words;
    CallClock clock;

    uint32_t capacity; /* of lane 0 in steps, and of lane 1 in words */
    uint32_t thread;
    uint32_t sequence;
    uint32_t written_depth;
    uint32_t method_depth; /* kept only under a limit on depth */
    Pages stack;
} CallWriter;

void calls_configure(const AgentOptions *options);

/* `method` is a number from names_intern(). */
void calls_enter(CallWriter *writer, FrameKey key, uint32_t method);
/* Closes the innermost frame of `key` and all inside it; nothing if there is none. */
void calls_leave(CallWriter *writer, FrameKey key);
/* Until the matching end, time belongs to TRACE_FRAME_COMPILER or TRACE_FRAME_PROFILER. */
void calls_begin_aside(CallWriter *writer, uint32_t frame);
void calls_end_aside(CallWriter *writer, uint32_t frame);
void calls_close(CallWriter *writer);

/* Measures what an event adds to the times around it, and writes that to the trace.
 * `enter_and_leave` must raise one of each on `writer`, which is unused so far and is left so. */
void calls_measure_cost(CallWriter *writer, void (*enter_and_leave)(void));

static inline void calls_commit_step(CallWriter *writer, uint8_t *step, uint8_t value)
{
    ChunkHeader *chunk = writer->chunk;
    uint32_t length = (uint32_t)(step + 1 - writer->steps);
    writer->step = step + 1;
    *step = value;
    chunk_commit(chunk, 0, length);
}

static inline bool calls_try_enter(CallWriter *writer, FrameKey key, uint32_t method)
{
    uint8_t *step = writer->step;
    uint64_t units;
    if (step >= writer->quick_end || !method_fits_one_word(method) ||
        !call_clock_try_read(&writer->clock, &units))
        return false;
    *++writer->top = key;
    *writer->word++ = (uint16_t)method;
    chunk_commit(writer->chunk, 1, (uint32_t)((char *)writer->word - (char *)writer->words));
    calls_commit_step(writer, step, step_make(units, true));
    return true;
}

static inline bool calls_try_leave(CallWriter *writer, FrameKey key)
{
    uint8_t *step = writer->step;
    uint64_t units;
    if (step >= writer->quick_end || *writer->top != key ||
        !call_clock_try_read(&writer->clock, &units))
        return false;
    writer->top--;
    calls_commit_step(writer, step, step_make(units, false));
    return true;
}
