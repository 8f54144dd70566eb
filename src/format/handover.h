/* What `jitwick record` and the agents agree on. */
#pragma once

/* Holds the options of every agent under a recorder. */
#define HANDOVER_VARIABLE "JITWICK_RECORD"

#define DEFAULT_TRACE_NAME "jitwick.jwk"
