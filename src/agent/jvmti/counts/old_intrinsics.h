/* Marks the methods that Java 8's compilers may replace, whose counts are lower bounds. Later JDKs
 * say so with an annotation, but here only the VM knows. */
#pragma once

#include "agent/jvmti/vm.h"

/* Looks at the classes that are loaded, and asks for ClassPrepare events. It does nothing on a
 * later Java, or if the JDK is not counted. */
void old_intrinsics_begin(JNIEnv *jni);
void old_intrinsics_end(void);
void old_intrinsics_on_class_prepare(JNIEnv *jni, jclass class);
