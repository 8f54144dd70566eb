/* Counts calls by the VM's MethodEntry event. After a method's first call it takes no lock. */
#pragma once

#include "agent/jvmti/vm.h"

bool method_entry_prepare(void);
void method_entry_begin(void);

void JNICALL on_method_entry(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method);
void JNICALL on_class_freed(jvmtiEnv *jvmti, jlong tag);
