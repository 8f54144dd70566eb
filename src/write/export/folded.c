#include "write/export/folded.h"

#include "base/dense.h"
#include "base/phrase.h"

/* The format has no quoting, so what would end a frame or a line is spelled out. */
static char *escape(const char *name)
{
    GString *text = g_string_new(NULL);
    append_printable(text, name);
    g_string_replace(text, ";", "\\x3b", 0);
    g_string_replace(text, "\u2028", "\\u2028", 0);
    g_string_replace(text, "\u2029", "\\u2029", 0);
    return g_string_free(text, FALSE);
}

void folded_write(const StackSet *set, FILE *file)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < set->frames->len; i++)
        g_ptr_array_add(names, escape(g_array_index(set->frames, StackFrame, i).name));
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < set->threads->len; i++)
        g_ptr_array_add(threads, set->threads->pdata[i] ? escape(set->threads->pdata[i]) : NULL);

    g_autoptr(GArray) frames = dense_new(guint32);
    for (guint32 node = 0; node < set->nodes->len && !ferror(file); node++) {
        gint64 weight = stack_set_node(set, node)->amounts[set->weight];
        if (weight == 0)
            continue;
        const char *thread = threads->pdata[stack_set_walk(set, node, frames)];
        if (thread)
            fprintf(file, "%s;", thread);
        for (guint depth = frames->len; depth-- > 0;) {
            fputs_unlocked(names->pdata[g_array_index(frames, guint32, depth)], file);
            fputc_unlocked(depth ? ';' : ' ', file);
        }
        fprintf(file, "%" G_GINT64_FORMAT "\n", weight);
    }
}
