/* Ranges of addresses, each a struct that starts with two guint64: its start and its size. */
#pragma once

#include <glib.h>

GTree *address_tree_new(void);
/* Copies the range, in place of any with the same start. */
void address_tree_put(GTree *tree, const void *range, gsize struct_size);
/* NULL unless the nearest one below holds `address`. */
const void *address_tree_find(GTree *tree, guint64 address);
