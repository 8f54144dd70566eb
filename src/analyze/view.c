#include "analyze/view.h"

const View *const views[] = {
    &calls_view, &tree_view, &callers_view, &jit_view, &threads_view, NULL,
};

guint32 view_top_row(const Table *table, guint column)
{
    guint32 top = ROW_NONE;
    gint64 highest = 0;
    for (guint32 row = 0; row < table_row_count(table); row++) {
        if (table_row(table, row)[column].number > highest) {
            highest = table_row(table, row)[column].number;
            top = row;
        }
    }
    return top;
}
