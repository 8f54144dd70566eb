/* HotSpot's own structure for each Java thread. */
#pragma once

#include "agent/jvmti/vm.h"

#include <stdint.h>
#include <sys/types.h>

/* On an attached thread. False if this VM's threads are not HotSpot's. */
bool java_threads_begin(JNIEnv *jni);
/* Safe in a signal handler. Both are 0 unless the calling thread is a Java thread. */
JNIEnv *java_thread_jni(void);
uintptr_t java_thread_self(void);
/* The system's id of any thread; 0 if it has ended, or the VM does not tell. */
pid_t java_thread_id(JNIEnv *jni, jthread thread);
