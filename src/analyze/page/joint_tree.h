/* Puts the trees of two runs into one, in which a method has the same number in both. */
#pragma once

#include "analyze/page/flame.h"

/* The runs take the place of threads. Methods pair as in a comparison of lists, and are named in
 * `symbols`. The caller frees the tree. */
CallTree *joint_tree_new(const FlameSource runs[2], double old_scale, Symbols *symbols,
                         guint32 *first_new);
