#include "model/name_match.h"

#include "model/error.h"

struct NameMatch {
    GPtrArray *patterns;
    GHashTable *answers;
};

/* What .NET has and PCRE2 spells another way: \u00e9, \p{IsCyrillic} and [a-z-[aeiou]]. The last
 * alternative passes over other escapes, so that an escaped backslash starts none of them. */
#define DOTNET_SYNTAX                                  \
    "\\\\u([[:xdigit:]]{4})|\\\\([pP])\\{Is(\\w+)\\}|" \
    "\\[((?:\\\\.|[^][\\\\])+)-(\\[(?:\\\\.|[^][\\\\])+\\])\\]|\\\\."

static char *from_dotnet(const char *pattern);

static gboolean translate(const GMatchInfo *match, GString *out, void *unused)
{
    (void)unused;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    guint count = g_strv_length(parts);
    if (count == 2) {
        g_string_append_printf(out, "\\x{%s}", parts[1]);
    } else if (count == 4) {
        const char *script = g_str_equal(parts[3], "CJKUnifiedIdeographs") ? "Han" : parts[3];
        g_string_append_printf(out, "\\%s{%s}", parts[2], script);
    } else if (count == 6) {
        g_autofree char *kept = from_dotnet(parts[4]);
        g_autofree char *removed = from_dotnet(parts[5]);
        g_string_append_printf(out, "(?:(?!%s)[%s])", removed, kept);
    } else {
        g_string_append(out, parts[0]);
    }
    return FALSE;
}

static char *from_dotnet(const char *pattern)
{
    g_autoptr(GRegex) syntax = g_regex_new(DOTNET_SYNTAX, G_REGEX_RAW, 0, NULL);
    char *translated = g_regex_replace_eval(syntax, pattern, -1, 0, 0, translate, NULL, NULL);
    return translated ? translated : g_strdup(pattern);
}

NameMatch *name_match_new(char **patterns, GError **error)
{
    g_autoptr(NameMatch) match = g_new(NameMatch, 1);
    *match = (NameMatch){g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
                         g_hash_table_new(NULL, NULL)};
    for (; *patterns; patterns++) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *pattern = from_dotnet(*patterns);
        GRegex *regex = g_regex_new(pattern, 0, 0, &cause);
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
