/* Compares one view of two runs, row by row, and says in words what grew. */
#pragma once

#include "analyze/compare/blind_spot.h"
#include "analyze/compare/change_table.h"

enum {
    MOST_REGRESSIONS_SAID = 10
};

typedef struct {
    ChangeTable changes;
    char *total; /* a sentence */
    guint regression_count;
    GPtrArray *regressions; /* sentences on the first few: the total, then the biggest */
    BlindSpot blind_spot;
} Comparison;

/* The judge must have weighed the runs up. */
Comparison *comparison_new(const Judge *judge);
void comparison_free(Comparison *comparison);
