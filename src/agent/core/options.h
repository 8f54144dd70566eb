/* An agent's options: a comma list of NAME or NAME=VALUE. docs/recording.md lists them. */
#pragma once

#include "agent/core/filter.h"
#include "format/event_set.h"

#include <stdint.h>

typedef struct {
    EventSet events;
    const char *output;
    Filter filter;
    uint32_t chunk_events;
    uint32_t growth_step;
    uint32_t call_depth; /* 0 for no limit */
    bool keep_precompiled;
    bool exact_times;
    /* Set by `jitwick record`, in place of `output`. */
    const char *spool_folder;
    uint64_t run;
} AgentOptions;

/* A wrong option is reported on stderr and left out. The result's texts are never freed. */
AgentOptions options_parse(const char *text, const char *default_output, EventSet supported);
