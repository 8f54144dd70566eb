/* A list of the live virtual threads, which the VM does not keep. It keeps none of them alive. */
#pragma once

#include "agent/jvmti/vm.h"

typedef struct VirtualThreads VirtualThreads;

/* Whether this version of Java has them. */
bool virtual_threads_exist(void);
/* Finds those that there are, and listens for new ones. NULL on failure. */
VirtualThreads *virtual_threads_watch(JNIEnv *jni);

/* The rest is for one thread. This drops those that have ended. */
size_t virtual_threads_count(JNIEnv *jni, VirtualThreads *threads);
/* Of every `stride`th thread from `first`, visits those that are not on a carrier. */
void virtual_threads_visit_parked(JNIEnv *jni, VirtualThreads *threads, size_t first, size_t stride,
                                  void (*visit)(jthread thread, void *data), void *data);
void virtual_threads_forget(JNIEnv *jni, VirtualThreads *threads);
