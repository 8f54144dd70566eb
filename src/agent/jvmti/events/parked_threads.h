/* Samples, by the wall clock, of the virtual threads that no carrier is running. No signal reaches
 * them, so a thread of the agent's asks the VM for their stacks. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/jvmti/vm.h"

/* They end with the recording. */
void parked_threads_begin(JNIEnv *jni, const AgentOptions *options);
