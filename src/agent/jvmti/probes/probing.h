/* Has calls counted or timed, and throws recorded. On HotSpot that is done by probes in rewritten
 * classes. Where classes cannot be rewritten, the VM's MethodEntry event still gives counts. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/jvmti/vm.h"

enum {
    PROBED_EVENTS = EVENT_COUNTS | EVENT_CALLS | EVENT_EXCEPTIONS
};

/* Those of them that this VM may give. */
EventSet probing_abilities(void);
/* Asks the VM for what is needed. Returns the reason for a failure. */
const char *probing_prepare(const AgentOptions *options);
/* Whether calls are counted or timed by rewritten classes. */
bool probing_rewrites(void);
/* A failure stops the recording. `options` must last. */
void probing_begin(JNIEnv *jni, const AgentOptions *options, bool is_attach);
/* As vm_attach_helper, but the Java code that the thread runs is not recorded. */
JNIEnv *probing_attach_helper(void);
/* Puts the original code back. */
void probing_end(JNIEnv *jni);
