/* While Mono aborts, interrupts or suspends a thread, it marks the thread that does so as being in
 * an asynchronous context. Its handler for samples sets the same mark, and on 6.12 aborts the
 * program if the mark is there already. This puts a handler in front, which drops such a sample.
 *
 * Mono does not export the mark. It is found by raising one sample and seeing which word of the
 * thread's record is set during it only. If no one word is, no sample is dropped. */
#pragma once

#include "agent/core/sampling/signals.h"

/* Gives a handler that calls the one that Mono has for `signal`. On a thread that is attached. */
SampleHandler signal_guard_wrap(int signal);
/* From the callback for samples. */
void signal_guard_observe(void);
