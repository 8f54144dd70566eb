/* Samples, with stacks from HotSpot's AsyncGetCallTrace. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/jvmti/vm.h"

bool sample_events_are_possible(void);
void sample_events_begin(JNIEnv *jni, const AgentOptions *options);
/* Now and then: finds new threads and libraries. */
void sample_events_look_around(void);

void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class);
void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class);
