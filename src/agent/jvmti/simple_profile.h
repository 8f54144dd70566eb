/* The agent as Android's simple-profile: counts, dumped as JSON on SIGQUIT and when asked for at
 * the end. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/jvmti/vm.h"

/* That agent takes a bare path. Returns `text` with the path as an option, from malloc. */
char *simple_profile_translate(const char *text);

/* False if nothing can be counted; the user has then been told. `options` must last. */
bool simple_profile_begin(JNIEnv *jni, const AgentOptions *options);
bool simple_profile_is_on(void);
void simple_profile_end_with_vm(void);

void JNICALL on_dump_request(jvmtiEnv *jvmti);
void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
