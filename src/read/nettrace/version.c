#include "read/nettrace/version.h"

enum {
    SKU_MONO = 4,
    /* From here on, the name has no "Core". */
    FIRST_PLAIN_VERSION = 5,
};

static char *spell(guint64 major, guint64 minor, const char *suffix)
{
    return g_strdup_printf(".NET %s%" G_GUINT64_FORMAT ".%" G_GUINT64_FORMAT "%s",
                           major < FIRST_PLAIN_VERSION ? "Core " : "", major, minor, suffix);
}

char *clr_version_of_path(const char *path)
{
    const char *folder = "Microsoft.NETCore.App";
    const char *at = strstr(path, folder);
    if (!at)
        return NULL;
    at += strlen(folder);
    if ((*at != '/' && *at != '\\') || !g_ascii_isdigit(at[1]))
        return NULL;
    char *end;
    guint64 major = g_ascii_strtoull(at + 1, &end, 10);
    return *end == '.' ? spell(major, g_ascii_strtoull(end + 1, NULL, 10), "") : NULL;
}

char *clr_version_of_assembly(const char *full_name)
{
    const char *start = "System.Private.CoreLib, Version=";
    if (!g_str_has_prefix(full_name, start))
        return NULL;
    char *end;
    guint64 major = g_ascii_strtoull(full_name + strlen(start), &end, 10);
    return major >= FIRST_PLAIN_VERSION && *end == '.'
               ? spell(major, g_ascii_strtoull(end + 1, NULL, 10), "")
               : NULL;
}

char *clr_version_of_runtime(ByteCursor *payload)
{
    take_bytes(payload, 2); /* the runtime's id */
    gboolean is_mono = take_le(payload, 2) == SKU_MONO;
    take_bytes(payload, 8); /* the version of the class library */
    guint64 major = take_le(payload, 2);
    guint64 minor = take_le(payload, 2);
    if (major >= FIRST_PLAIN_VERSION)
        return spell(major, minor, is_mono ? " (Mono)" : "");
    /* .NET Core gives 4.0.30319, as .NET Framework did, and only its third version writes this
     * format. A self-contained program's path does not tell which release that is. */
    ByteCursor rest = *payload;
    take_bytes(&rest, 9);  /* the rest of the version, and how the runtime was started */
    take_utf16(&rest);     /* the command line */
    take_bytes(&rest, 16); /* a COM object's GUID */
    g_autofree char *path = take_utf16_as_text(&rest);
    char *name = clr_version_of_path(path);
    return name ? name : g_strdup(major && !is_mono ? ".NET Core 3" : ".NET");
}
