/* What a running VM says about itself. None of it runs Java code. */
#pragma once

#include "agent/jvmti/vm.h"

typedef struct {
    char text[64];
} VmVersion;

bool vm_is_art(void);
/* As `java -version` gives it, without the build: 17.0.15, or 1.8.0_472. */
VmVersion vm_version(JNIEnv *jni);
/* Whether it may write its classes to an archive before it ends. */
bool vm_writes_archive(JNIEnv *jni);
/* Whether it runs with -Xcheck:jni, under which it prints a warning if one of its signal handlers
 * is replaced. */
bool vm_watches_signal_handlers(JNIEnv *jni);
