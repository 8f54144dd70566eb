/* Finds what growth a comparison is too noisy to see, and says what the user can do about it. */
#pragma once

#include "analyze/compare/judge.h"

/* All zero if there is no threshold. */
typedef struct {
    double least_seen; /* the least growth that the clearest row would show, in percent */
    char *sentence;    /* NULL unless the runs are too noisy for the threshold */
} BlindSpot;

/* A comparison that has a regression gets no sentence, since its verdict is clear. */
BlindSpot blind_spot_find(const Judge *judge, gboolean has_regression);
