/* The threads that call the native probes. */
#pragma once

#include "agent/core/threads.h"
#include "agent/jvmti/vm.h"

/* Before a recording's first probe. Returns Thread.tid, or NULL with an exception pending. */
jfieldID probe_threads_begin(JNIEnv *jni);
/* The id that Java has for a thread. It is 0 while the thread's object is being made. */
int64_t probe_thread_id(JNIEnv *jni, jthread thread);

/* For a thread of the agent's own, before it runs any Java: its probes record nothing. */
void probe_threads_ignore_own(void);
/* Inside a callback (see callbacks.h). Returns the calling thread's state, which then has the name
 * of `carrier`; or NULL if the thread is not recorded. */
AgentThread *probe_threads_attach(JNIEnv *jni, jthread carrier);
/* After that: whether the thread is one that virtual threads run on. */
bool probe_thread_is_carrier(void);
