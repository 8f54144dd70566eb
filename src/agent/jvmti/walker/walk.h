/* One walk of a Java thread's stack on x86-64, inside a job of peek_try. */
#pragma once

#include "agent/core/unwind/stack_bounds.h"
#include "agent/jvmti/hotspot/peek.h"
#include "format/trace/stack_details.h"

enum {
    WORD = sizeof(uintptr_t)
};

typedef struct {
    uintptr_t pc;
    uintptr_t sp; /* as the frame's own code left it, before a callee made room for arguments */
    uintptr_t fp; /* matters in interpreted frames and in the call stub's */
} Frame;

typedef struct {
    uintptr_t method;
    FramePlace place;
} JavaFrame;

typedef struct {
    uintptr_t thread;
    StackBounds stack;
    JavaFrame *frames; /* innermost first */
    size_t count;
    size_t room;
    unsigned guesses_left;
} Walk;

static inline bool walk_is_full(const Walk *walk)
{
    return walk->count == walk->room;
}

static inline void walk_add(Walk *walk, JavaFrame frame)
{
    if (!walk_is_full(walk))
        walk->frames[walk->count++] = frame;
}

static inline bool walk_is_on_stack(const Walk *walk, uintptr_t address)
{
    return address >= walk->stack.low && address < walk->stack.high && address % WORD == 0;
}

/* So many words from an address; 0 if that is outside the stack. */
static inline uintptr_t walk_slot(const Walk *walk, uintptr_t base, intptr_t words)
{
    uintptr_t address = base + (uintptr_t)words * WORD;
    uintptr_t word;
    return address && stack_read(walk->stack, address, &word) ? word : 0;
}

/* The caller of a frame that ends at `end`, with a return address and then a saved rbp below. */
static inline Frame walk_frame_above(const Walk *walk, uintptr_t end)
{
    return (Frame){.pc = walk_slot(walk, end, -1), .sp = end, .fp = walk_slot(walk, end, -2)};
}
