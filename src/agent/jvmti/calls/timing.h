/* The native side of timed calls: all that the probes in Java do not write by themselves. */
#pragma once

#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/vm.h"

/* Sets the addresses that the probes use. False if there is no memory. */
bool timing_find_places(CounterPlaces *places);
/* Measures what the probes add to the times around them, and writes that to the trace. It must come
 * before any pause. */
void timing_measure_cost(void);
/* Before any class is rewritten. `is_attach` says that methods may be running already. */
void timing_begin(bool is_attach);
/* Once no callback is running. */
void timing_end(void);

/* Inside a callback. Until the matching end, the calling thread's time is the profiler's. */
uint64_t timing_begin_aside(void);
void timing_end_aside(uint64_t aside);

jlong JNICALL on_enter(JNIEnv *jni, jclass owner, jthread carrier, jint counter, jint mark);
void JNICALL on_leave(JNIEnv *jni, jclass owner, jthread carrier, jlong key);
void JNICALL on_settle(JNIEnv *jni, jclass owner, jthread carrier, jlong key, jint mark);
void JNICALL on_unwind(JNIEnv *jni, jclass owner, jthread carrier, jlong key);
