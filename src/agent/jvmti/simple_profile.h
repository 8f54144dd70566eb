/* Makes the agent act as Android's simple-profile does: it counts calls, and dumps them as JSON on
 * SIGQUIT and, if asked, at the end. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/jvmti/vm.h"

/* Android's agent takes a bare path among its options. Returns a copy of `text`, from malloc, in
 * which that path is the value of `counts-json=`. */
char *simple_profile_translate(const char *text);

/* False if nothing can be counted; the user has then been told. `options` must last. */
bool simple_profile_begin(JNIEnv *jni, const AgentOptions *options);
bool simple_profile_is_on(void);
void simple_profile_end_with_vm(void);

void JNICALL on_dump_request(jvmtiEnv *jvmti);
void simple_profile_note_thread_end(void);
