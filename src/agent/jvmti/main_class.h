/* Tells a JVM that ran a program from one that never did, as after `java NoSuchClass`. */
#pragma once

#include "agent/jvmti/vm.h"

/* Call it on the thread that is ending the VM. It is false for a VM that the JDK's launcher did not
 * start. */
bool main_class_never_ran(JNIEnv *jni);
