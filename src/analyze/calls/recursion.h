/* Splits a method's total among its callers, and among its callees, so that the parts add up to it
 * even where it is recursive: each moment belongs to the method's innermost open call. */
#pragma once

#include "analyze/calls/call_tree.h"

/* A node's total, less what passes in deeper calls. */
typedef struct {
    gint64 for_own_method;    /* of its method: its part among that method's callers */
    gint64 for_parent_method; /* of its parent's: its part among that method's callees */
} TotalParts;

/* Returns the parts of each node, by its number. The caller frees them. */
TotalParts *recursion_split_totals(const CallTree *tree, const Symbols *symbols);
