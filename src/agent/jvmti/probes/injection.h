/* Defines the counter class, and has the VM pass the classes that are already loaded through
 * class_hook.h. */
#pragma once

#include "agent/jvmti/vm.h"
#include "format/event_set.h"

bool injection_is_possible(void);
/* False where classes cannot be rewritten. */
bool injection_prepare(void);
/* In these two, a failure stops the recording. */
bool injection_define_probes(JNIEnv *jni);
void injection_begin(JNIEnv *jni, EventSet events);
void injection_end(JNIEnv *jni);
