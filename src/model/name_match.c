#include "model/name_match.h"

#include "model/error.h"

struct NameMatch {
    GPtrArray *patterns;
    GHashTable *answers;
};

NameMatch *name_match_new(char **patterns, GError **error)
{
    g_autoptr(NameMatch) match = g_new(NameMatch, 1);
    *match = (NameMatch){g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
                         g_hash_table_new(NULL, NULL)};
    for (; *patterns; patterns++) {
        g_autoptr(GError) cause = NULL;
        GRegex *regex = g_regex_new(*patterns, 0, 0, &cause);
        if (!regex) {
            fail_usage(error, "%s", cause->message);
            return NULL;
        }
        g_ptr_array_add(match->patterns, regex);
    }
    return g_steal_pointer(&match);
}

void name_match_free(NameMatch *match)
{
    g_ptr_array_unref(match->patterns);
    g_hash_table_unref(match->answers);
    g_free(match);
}

gboolean name_match_accepts(NameMatch *match, const char *name)
{
    if (!match)
        return TRUE;
    void *answer;
    if (g_hash_table_lookup_extended(match->answers, name, NULL, &answer))
        return answer != NULL;
    gboolean found = FALSE;
    for (guint i = 0; !found && i < match->patterns->len; i++)
        found = g_regex_match(g_ptr_array_index(match->patterns, i), name, 0, NULL);
    g_hash_table_insert(match->answers, (void *)name, found ? match : NULL);
    return found;
}
