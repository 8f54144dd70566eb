/* Chooses and orders the rows of a table or tree. */
#pragma once

#include "base/name_match.h"
#include "model/table.h"

#define NO_LIMIT G_MAXUINT

/* Fills in table->order. Amounts sort largest first and the rest ascending; a tree is listed depth
 * first with siblings sorted. `match` keeps a tree's matching rows with all above and below them.
 * A limit keeps the rows that sort highest, with those above them. */
void table_arrange(Table *table, guint sort_column, NameMatch *match, guint limit);
/* Whether `match` is found in any of the row's texts that a reader of the report sees. */
gboolean table_row_matches(const Table *table, guint32 row, NameMatch *match);
