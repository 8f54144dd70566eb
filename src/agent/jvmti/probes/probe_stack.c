#include "agent/jvmti/probes/probe_stack.h"

#include <stdlib.h>

static void read_frames(ProbeStack *stack, jthread thread, jint skip, jint room)
{
    if (!JVMTI(GetStackTrace, thread, skip, room, stack->frames, &stack->count))
        stack->count = 0;
}

void probe_stack_take(ProbeStack *stack, jint skip, jint most)
{
    /* Given NULL for this thread, Java 21 holds up every virtual thread of the VM. */
    jthread thread = NULL;
    JVMTI(GetCurrentThread, &thread);
    stack->frames = stack->usual;
    read_frames(stack, thread, skip, most < PROBE_STACK_USUAL ? most : PROBE_STACK_USUAL);
    jint depth;
    if (stack->count < PROBE_STACK_USUAL || stack->count == most ||
        !JVMTI(GetFrameCount, thread, &depth))
        return;
    jint room = depth < most ? depth : most;
    jvmtiFrameInfo *deep = malloc((size_t)room * sizeof *deep);
    if (deep) {
        stack->frames = deep;
        read_frames(stack, thread, skip, room);
    }
}

void probe_stack_clear(ProbeStack *stack)
{
    if (stack->frames != stack->usual)
        free(stack->frames);
}
