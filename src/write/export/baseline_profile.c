#include "write/export/baseline_profile.h"

#include <string.h>

/* Wildcards, comments and white space have no escapes. */
#define NAME "[^\\x00-\\x20*?#();]+"
#define RULE "^L" NAME ";->" NAME "\\([^\\x00-\\x20*?#()]*\\)[^\\x00-\\x20*?#()]+\\z"

static int compare_texts(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

static gboolean append_rule(void *subject, void *flags, void *text)
{
    g_string_append_printf(text, "%s%s\n", (char *)flags, (char *)subject);
    return FALSE;
}

/* The rules are in order of name, so that a profile under version control changes little. */
BaselineProfile baseline_profile_make(const Symbols *symbols, const GArray *totals, guint hot_calls)
{
    BaselineProfile profile = {g_string_new(NULL)};
    g_autoptr(GRegex) syntax = g_regex_new(RULE, 0, 0, NULL);
    g_autoptr(GTree) rules = g_tree_new_full(compare_texts, NULL, g_free, g_free);
    for (MethodId id = 0; id < totals->len; id++) {
        const MethodTotal *total = &g_array_index(totals, MethodTotal, id);
        const JvmMethod *method = symbols_method(symbols, id)->jvm;
        /* A class with a dot in its signature is hidden: the VM made it, and no app has it. */
        if (!method || !total->calls || strchr(method->class_signature, '.'))
            continue;
        g_autofree char *subject =
            g_strconcat(method->class_signature, "->", method->name, method->descriptor, NULL);
        if (!g_regex_match(syntax, subject, 0, NULL)) {
            profile.unwritable++;
            continue;
        }
        /* ART compiles only what is hot: S alone just orders the DEX file. So its own profiler, and
         * Android's tools, mark all of start-up hot. */
        gboolean is_hot = total->ran_in_startup || total->calls >= hot_calls;
        g_tree_insert(rules, g_steal_pointer(&subject),
                      g_strconcat(is_hot ? "H" : "", total->ran_in_startup ? "S" : "",
                                  total->ran_after_startup ? "P" : "", NULL));
        if (total->ran_in_startup)
            g_tree_insert(rules, g_strdup(method->class_signature), g_strdup(""));
        profile.rules++;
        profile.hot += is_hot != FALSE;
    }
    g_tree_foreach(rules, append_rule, profile.text);
    return profile;
}

void baseline_profile_clear(BaselineProfile *profile)
{
    g_string_free(profile->text, TRUE);
}
