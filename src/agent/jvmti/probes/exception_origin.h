/* Tells who is constructing an exception. If it is the VM or native code, a throw follows that no
 * probe will see. If it is Java code, the exception is recorded when that throws it, if ever. */
#pragma once

#include "agent/jvmti/vm.h"

enum {
    NOT_THROWN = -1
};

bool exception_origin_begin(JNIEnv *jni);
/* From the probe in Throwable's constructor. Returns the depth of the frame in which the exception
 * is about to be thrown, or NOT_THROWN. */
jint exception_origin_find(JNIEnv *jni, jthrowable exception);
