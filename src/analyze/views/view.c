#include "analyze/views/view.h"

void findings_add(Findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(findings->sentences, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void *view_keep_context(const ViewContext *context)
{
    return g_memdup2(context, sizeof *context);
}

const Cell *view_top_row(const Table *table, guint column)
{
    const Cell *top = table_row(table, 0);
    for (guint32 row = 1; row < table_row_count(table); row++) {
        if (table_row(table, row)[column].number > top[column].number)
            top = table_row(table, row);
    }
    return top;
}
