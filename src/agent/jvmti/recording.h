/* A recording to a trace, from the VM's start or an attach to its death or a detach. A thread of
 * its own does what callbacks may not: it gathers counts, names methods and walks the heap. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/jvmti/vm.h"

/* False if nothing can be recorded; the user has then been told. `options` must last. */
bool recording_begin(JNIEnv *jni, const AgentOptions *options, bool is_attach);
bool recording_is_on(void);
/* `jni` is NULL if the process is ending without the VM's knowledge. */
void recording_end_with_vm(JNIEnv *jni);
