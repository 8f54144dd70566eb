/* Finds the rows whose counts the old run had under another name. Names alone cannot tell a renamed
 * method from a new one, but the count that vanished beside it can. */
#pragma once

#include "analyze/compare/row_pairs.h"

/* Sets `former` in each RowPair that an old row accounts for. Each accounts for at most one. */
void renames_find(GArray *pairs, const GrowthRules *rules);
