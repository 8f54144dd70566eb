/* Records throws. JVMTI's own event for them cannot be had on an attach, and makes compiled code
 * fall back to the interpreter at each one. So they come from three probes:
 *
 * - `thrown`, before each athrow;
 * - `made`, in Throwable's constructors, for what the VM or native code is about to throw;
 * - `caught`, in handlers, for the two errors that the VM throws without constructing them. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/jvmti/vm.h"

/* Asks the VM for what is needed. */
bool throws_prepare(void);
/* Before any class is rewritten. */
void throws_begin(JNIEnv *jni);
/* Once all are, so that each throw is recorded from the same moment. `options` must last. */
void throws_record(const AgentOptions *options);
void throws_end(void);

void JNICALL on_thrown(JNIEnv *jni, jclass owner, jthread carrier, jthrowable exception);
void JNICALL on_made(JNIEnv *jni, jclass owner, jthread carrier, jthrowable exception);
void JNICALL on_caught(JNIEnv *jni, jclass owner, jthread carrier, jthrowable error);
