/* Allows for what threads do to exact counts. The work of a program stays the same, but how often
 * the platform spins, wakes and steals to get it done does not. */
#pragma once

#include "analyze/compare/row_pairs.h"

/* Sets `can_race` and `racing` in each RowPair. Single-threaded runs are left as they are. */
void races_allow_for(GArray *pairs, const Table *const tables[2], const Profile *const profiles[2]);
