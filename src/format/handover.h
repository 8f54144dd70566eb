/* What `jitwick record` and the agents agree on. */
#pragma once

/* Holds the options of every agent under a recorder. */
#define HANDOVER_VARIABLE "JITWICK_RECORD"

#define DEFAULT_TRACE_NAME "jitwick.jwk"

enum {
    MOST_SAMPLE_RATE = 10000,
    MOST_STACK_FRAMES = 1 << 16,
};
