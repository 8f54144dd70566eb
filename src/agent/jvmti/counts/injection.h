/* Counting by rewritten classes: defines the counter class, and has the VM pass the classes that
 * are already loaded through class_hook.h. */
#pragma once

#include "agent/jvmti/vm.h"

/* False where classes cannot be rewritten. */
bool injection_prepare(void);
void injection_begin(JNIEnv *jni);
void injection_ignore_thread(JNIEnv *jni);
void injection_end(JNIEnv *jni);
