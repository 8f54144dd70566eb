/* What `jitwick record` and the agents agree on. */
#pragma once

/* Holds the options of every agent under a recorder. */
#define HANDOVER_VARIABLE "JITWICK_RECORD"
/* For the preloaded library: the folder of the agents, and where notices go (see bystander.h). */
#define HANDOVER_AGENTS_VARIABLE "JITWICK_AGENTS"
#define HANDOVER_NOTICES_VARIABLE "JITWICK_NOTICES"

/* What Agent_OnAttach returns. The tool needs a code, since the agent's own message goes to the
 * VM's stderr, where nobody may be looking. */
typedef enum {
    ATTACH_DONE = 0,
    ATTACH_BUSY = 1,
    ATTACH_FAILED = 2,
    ATTACH_UNSUPPORTED = 3,
} AttachResult;

#define JVM_AGENT "libjitwick-jvmti.so"
/* The agent's entry for a JVM that has just started without it. It takes the JavaVM. */
#define JVM_LATE_START "jitwick_start_late"
/* The name of a link to the preloaded library. AddressSanitizer ends a program unless its first
 * library has "libasan.so" in its name, in case that library replaces malloc; ours does not. It
 * also ends a program that has mapped a second file with such a name, which is why this is only a
 * link. */
#define PRELOAD_NAME "libjitwick-preload-may-precede-libasan.so"
#define DEFAULT_TRACE_NAME "jitwick.jwk"

enum {
    MOST_SAMPLE_RATE = 10000,
    MOST_STACK_FRAMES = 1 << 16,
};
