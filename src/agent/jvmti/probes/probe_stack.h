/* The calling thread's Java stack, innermost first. On a virtual thread, it is that one's. */
#pragma once

#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/vm.h"

enum {
    /* So many frames need no allocation. */
    PROBE_STACK_USUAL = 128
};

typedef struct {
    jvmtiFrameInfo *frames;
    jint count;
    jvmtiFrameInfo usual[PROBE_STACK_USUAL];
} ProbeStack;

/* Passes over `skip` frames, and takes at most `most`. The result needs clearing. */
void probe_stack_take(ProbeStack *stack, jint skip, jint most);
void probe_stack_clear(ProbeStack *stack);
