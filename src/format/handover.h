/* What `jitwick record` and the agents agree on. */
#pragma once

/* Holds the options of every agent under a recorder. */
#define HANDOVER_VARIABLE "JITWICK_RECORD"
/* Holds JAVA_TOOL_OPTIONS for the children of a JVM that got its agent on the command line. */
#define HANDOVER_JAVA_VARIABLE "JITWICK_JAVA_TOOL_OPTIONS"

/* What Agent_OnAttach returns. Its words go to the stderr of the VM, where nobody may be looking.
 */
typedef enum {
    ATTACH_DONE = 0,
    ATTACH_BUSY = 1,
    ATTACH_FAILED = 2,
    ATTACH_UNSUPPORTED = 3,
} AttachResult;

#define JVM_AGENT "libjitwick-jvmti.so"
#define DEFAULT_TRACE_NAME "jitwick.jwk"

enum {
    MOST_SAMPLE_RATE = 10000,
    MOST_STACK_FRAMES = 1 << 16,
};
