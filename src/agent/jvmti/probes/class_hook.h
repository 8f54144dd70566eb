/* Puts probes into the methods of each class that the VM is about to define. */
#pragma once

#include "agent/jvmti/vm.h"
#include "format/event_set.h"

typedef enum {
    CLASS_UNSEEN,
    CLASS_LEFT_ALONE,
    CLASS_REWRITTEN, /* at least one of its name */
} ClassFate;

bool class_hook_is_ours(const char *signature);
/* Before the hook is set. It forgets the classes of an earlier recording. */
bool class_hook_begin(JNIEnv *jni, EventSet events);
/* Whether a loaded class must be defined again. That is not free, even if nothing changes: HotSpot
 * never again compiles a call that is under way in it. */
bool class_hook_wants_loaded(JNIEnv *jni, jclass class, const char *signature);
/* Lists what is missed because the VM would not take a class back with its probes. */
void class_hook_note_refusal(JNIEnv *jni, jclass refused);
ClassFate class_hook_fate(const char *signature);

void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined, jobject loader,
                           const char *name, jobject domain, jint size, const unsigned char *bytes,
                           jint *new_size, unsigned char **new_bytes);
