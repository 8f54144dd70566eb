/* The frames of folded stacks, as async-profiler, perf's scripts and our own export spell them. */
#pragma once

#include "model/events.h"

typedef struct {
    MethodId method;
    FramePlace place;
} FoldedFrame;

FoldedFrame folded_frame(Symbols *symbols, const char *text);
/* Whether an outermost frame stands for a thread. If so, this sets the name and the tid. */
gboolean folded_frame_is_thread(Symbols *symbols, const char *text, Thread *thread);
