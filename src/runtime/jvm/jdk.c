#include "runtime/jvm/jdk.h"

#include "record/program_file.h"

#include <stdlib.h>

/* A launcher is smaller than this. Further on, jitwick's own file mentions the name too. */
enum {
    SEARCHED_BYTES = 64 << 10
};

gboolean jdk_is_launcher(const char *path)
{
    static const char entry[] = "JLI_Launch";
    /* With its NUL, as in a table of symbols, so that a script that names it is not taken. */
    return program_file_holds(path, entry, sizeof entry, SEARCHED_BYTES);
}

gboolean jdk_is_java(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return real && g_str_has_suffix(real, "/java");
}

char *jdk_vm_option(const char *path, const char *option)
{
    return g_strconcat(jdk_is_java(path) ? "" : "-J", option, NULL);
}
