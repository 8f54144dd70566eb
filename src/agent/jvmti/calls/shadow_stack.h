/* A CallWriter's stack, read as the keys of frame_keys.h. */
#pragma once

#include "agent/core/events/calls.h"
#include "agent/jvmti/calls/frame_keys.h"

/* Where pointers are smaller than keys, calls are not timed. */
#define CAN_TIME_CALLS (sizeof(FrameKey) == sizeof(CallKey))

/* NOLINTBEGIN(performance-no-int-to-ptr): a FrameKey is compared, and never followed */
static inline FrameKey as_frame_key(CallKey key)
{
    return (FrameKey)(uintptr_t)key;
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Frames count from 1. At depth 0 is an entry that holds only a mark. */
static inline CallKey shadow_key_at(const CallWriter *writer, size_t depth)
{
    return (uintptr_t)((const FrameKey *)writer->stack.bytes)[depth];
}

static inline CallKey shadow_top(const CallWriter *writer)
{
    return (uintptr_t)*writer->top;
}

static inline void shadow_set_top(CallWriter *writer, CallKey key)
{
    *writer->top = as_frame_key(key);
}
