/* Has calls counted into counter_pages.h: by rewriting classes on HotSpot, and by the VM's
 * MethodEntry event where that cannot be done. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/jvmti/vm.h"

/* Asks the VM for what is needed. Returns the reason for a failure. */
const char *counting_prepare(const AgentOptions *options);
bool counting_rewrites(void);
/* A failure stops the recording. `options` must last. */
void counting_begin(JNIEnv *jni, const AgentOptions *options);
/* As vm_attach_helper, but the Java code that the thread runs is not counted. */
JNIEnv *counting_attach_helper(void);
/* Puts the original code back. */
void counting_end(JNIEnv *jni);
