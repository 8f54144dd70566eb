#include "format/spelling.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_WORD = 48
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Counts insertions, deletions, changes and swaps of neighbours. Candidates are lower case. */
static size_t edit_distance(const char *typed, const char *candidate)
{
    size_t rows = strnlen(typed, LONGEST_WORD);
    size_t columns = strnlen(candidate, LONGEST_WORD);
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                size_t changed = tolower((unsigned char)typed[i - 1]) != candidate[j - 1];
                best = smaller(cost[i - 1][j - 1] + changed,
                               smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && typed[i - 1] == candidate[j - 2] &&
                typed[i - 2] == candidate[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

void spelling_consider(Spelling *spelling, const char *candidate)
{
    /* The distance is taken relative to the length. Otherwise every short typo would be nearest to
     * a one-letter name. */
    size_t lengths = strlen(spelling->typed) + strlen(candidate) + 1;
    size_t distance = 1000 * edit_distance(spelling->typed, candidate) / lengths;
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = candidate;
        spelling->distance = distance;
    }
}
