/* Compiles and pauses on one clock, with the files laid end to end. Both tables sort by time. */
#pragma once

#include "model/events.h"

typedef struct {
    Profile *profile;
    Table *compiles;
    Table *pauses; /* as in the gc view */
    void *gc_state;
} Timeline;

void timeline_start(Timeline *timeline, Profile *profile);
/* Takes a compile or a pause. */
void timeline_add(Timeline *timeline, const Batch *batch);
/* The tables are then the caller's to take. */
void timeline_finish(Timeline *timeline);
void timeline_clear(Timeline *timeline);
