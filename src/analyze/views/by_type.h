/* How the alloc, alloc-sites and exceptions views put events into rows. */
#pragma once

#include "model/events.h"

/* The same for all events of one row. */
gint64 by_type_row_key(const StackEvent *event);
/* For a table whose keys start with such a number. */
guint by_type_hash_key(const void *key);
