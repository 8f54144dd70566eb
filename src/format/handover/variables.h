/* What `jitwick record` and the agents agree on. */
#pragma once

/* Holds the options of every agent under a recorder. */
#define HANDOVER_VARIABLE "JITWICK_RECORD"
/* For the preloaded library: the folder of the agents, and where notices go (see bystander.h). */
#define HANDOVER_AGENTS_VARIABLE "JITWICK_AGENTS"
#define HANDOVER_NOTICES_VARIABLE "JITWICK_NOTICES"

/* What Agent_OnAttach returns. Its words go to the stderr of the VM, where nobody may be looking.
 */
typedef enum {
    ATTACH_DONE = 0,
    ATTACH_BUSY = 1,
    ATTACH_FAILED = 2,
    ATTACH_UNSUPPORTED = 3,
} AttachResult;

#define JVM_AGENT "libjitwick-jvmti.so"
/* The agent's entry for a JVM that has just started without it. It takes the JavaVM. */
#define JVM_LATE_START "jitwick_start_late"
/* A link to the preloaded library. AddressSanitizer ends a program whose first library does not
 * have libasan.so in its name, lest that replace malloc, which ours does not. It also ends one that
 * has mapped a second file of such a name, which a link avoids. */
#define PRELOAD_NAME "libjitwick-preload-may-precede-libasan.so"
#define DEFAULT_TRACE_NAME "jitwick.jwk"

enum {
    MOST_SAMPLE_RATE = 10000,
    MOST_STACK_FRAMES = 1 << 16,
};
