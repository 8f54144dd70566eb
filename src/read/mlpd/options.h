/* What the stock profiler's options, which a .mlpd has in its header, made it record. */
#pragma once

#include "format/event_set.h"
#include "read/mlpd/file.h"

typedef struct {
    EventSet events; /* that were on, whether or not any happened */
    guint sample_rate;
    guint call_depth;
    guint most_frames;
    gboolean samples_by_wall_clock;
} MlpdOptions;

MlpdOptions mlpd_options_parse(const MlpdHeader *header);
