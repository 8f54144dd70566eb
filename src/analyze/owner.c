#include "analyze/owner.h"

#include <string.h>

/* "System" starts "System.Core", but not "Systematic". */
static gboolean starts_with_any(const char *name, const char *const *words)
{
    for (; *words; words++) {
        if (g_str_has_prefix(name, *words) && !g_ascii_isalnum(name[strlen(*words)]))
            return TRUE;
    }
    return FALSE;
}

gboolean owner_is_platform(const char *assembly, const char *name)
{
    static const char *const platforms[] = {
        "System", "Microsoft", "Mono", "mscorlib", "java", "javax", "jdk", "sun", "android", NULL,
    };
    return starts_with_any(*assembly ? assembly : name, platforms);
}

gboolean owner_is_scheduler(const char *name)
{
    static const char *const schedulers[] = {
        "System.Threading",
        "System.Collections.Concurrent",
        "Internal.Runtime.Augments.RuntimeThread",
        /* Mono boxes the result each time that a thread of its pool wakes. */
        "System.Boolean",
        "java.util.concurrent",
        "java.lang.Thread",
        NULL,
    };
    const char *wrapped = g_str_has_prefix(name, "(wrapper ") ? strstr(name, ") ") : NULL;
    return starts_with_any(wrapped ? wrapped + strlen(") ") : name, schedulers);
}
