/* Asks the VM for the real stack of a method that enters, where the shadow stack cannot tell who
 * called it. All but the first two functions are for use inside a callback.
 *
 * A method that was running at an attach keeps its old code until it returns, and has no probes. So
 * the callers of a thread's outermost timed frame are looked up each time, and are open for just as
 * long as that frame. Once a thread is seen to have no such caller, it never has one again. */
#pragma once

#include "agent/core/events/calls.h"
#include "agent/jvmti/vm.h"

void callers_begin(bool is_attach);
/* From now on, every method that is to be timed has been rewritten. */
void callers_note_all_rewritten(void);

/* What a thread's stack holds at depth 0 when nothing is known of it yet. */
uint64_t callers_first_mark(void);
/* Gives a writer its stack, if it has none. False if there is no memory. */
bool callers_prepare(CallWriter *writer);
/* The number of the nearest timed method under the one that enters, or 0. */
uint32_t callers_find_nearest(JNIEnv *jni);
/* On an empty stack: opens the timed methods under the one that enters. False if there are none. */
bool callers_resume_old(JNIEnv *jni, CallWriter *writer);
