/* Writes call counts as the JSON of Android's simple-profile agent. A method that is not Java's has
 * the three parts of its own name under the same keys. */
#pragma once

#include "model/method_total.h"

/* `totals` are MethodTotal, by MethodId. */
GString *counts_json_make(const Symbols *symbols, const GArray *totals);
