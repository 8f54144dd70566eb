/* The sentence that says where most samples fell, and says no more than the samples can show. */
#pragma once

#include "analyze/views/view.h"

enum {
    /* A count of ten is known to about a third. */
    FEWEST_SAMPLES_OF_A_FINDING = 10,
};

typedef struct HotSpots HotSpots;

HotSpots *hot_spots_new(const Symbols *symbols);
void hot_spots_add(HotSpots *spots, const StackEvent *sample);
/* Frees it. The caller frees the sentence. */
char *hot_spots_finish(HotSpots *spots);
