#include "warm/warm.h"

#include <string.h>

/* Any option with a value may hold a secret, unless the value is a number, a path to code, or one
 * of the runtime's own words. */
static gboolean may_hold_secret(const char *word)
{
    return g_regex_match_simple("^-.*=", word, G_REGEX_RAW | G_REGEX_DOTALL, 0) &&
           !g_regex_match_simple(
               "^(-J)?(-XX:\\w+=[\\d.]+[kKmMgG]?$|(-O|-Djava.class.path|--(optimize|debug|gc|"
               "runtime|"
               "aot-path|class-path|module(-path)?|add-\\w+|enable-native-access|source))=)",
               word, G_REGEX_RAW, 0);
}

void warm_guard_options(const WarmRequest *request, WarmFolder *folder, char *const *words)
{
    while (*words && !may_hold_secret(*words))
        words++;
    if (!*words)
        return;
    folder->is_private = TRUE;
    request->tell("%s/" WARM_LAUNCHER " will hold the value of %.*s, so only you may use it; to "
                  "share it, run `chmod -R go+rX` on the folder",
                  request->folder, (int)strcspn(*words, "="), *words);
}
