#include "read/aot/tokens.h"

#include "base/error.h"
#include "base/text.h"
#include "format/aot/tokens.h"

#include <string.h>

/* Returns a terminated copy, or NULL if the file is empty or has a zero byte. */
static char *as_text(const guint8 *bytes, gsize size)
{
    ByteCursor text = text_of_file(bytes, size);
    gsize length = bytes_left(text);
    return length && !memchr(text.next, 0, length) ? g_strndup((const char *)text.next, length)
                                                   : NULL;
}

gboolean token_file_recognises(const guint8 *bytes, gsize size)
{
    g_autofree char *head = as_text(bytes, MIN(size, 24));
    return head && g_str_has_prefix(g_strchug(head), "#VER:");
}

Assembly *token_file_find_assembly(const char *path, AssemblySet *assemblies, GError **error)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("([^/]+)-([0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12})[^/]*$",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, path, 0, &match)) {
        fail(error,
             "%s: a token file must keep its name, NAME-GUID-N, which says what assembly it is for",
             path);
        return NULL;
    }
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *mvid = g_match_info_fetch(match, 2);
    g_autoptr(GError) cause = NULL;
    Assembly *assembly = assembly_set_find_build(assemblies, &(ImageIdentity){name, mvid}, &cause);
    if (assembly && g_ascii_strcasecmp(assembly_identity(assembly)->mvid, mvid) == 0)
        return assembly;
    if (assembly)
        fail(error, "%s: %s has been rebuilt since, so the tokens mean other methods; record again",
             path, assembly_identity(assembly)->path);
    else if (cause)
        fail(error, "%s: %s", path, cause->message);
    else
        fail(error, "%s: reading it needs the assembly %s; give its folder with --assemblies", path,
             name);
    return NULL;
}

gboolean token_file_read(const char *name, const guint8 *bytes, gsize size, Assembly *assembly,
                         GPtrArray *methods, GError **error)
{
    g_autofree char *text = as_text(bytes, size);
    if (!text)
        return fail(error, "%s: the token file has bytes that are not text", name);
    gboolean has_version = FALSE;
    guint number = 1;
    for (char *line = text; *line; number++) {
        gsize width = strcspn(line, "\r\n");
        g_autofree char *word = g_strstrip(g_strndup(line, width));
        gsize offset = (gsize)(line - text);
        line += width + (g_str_has_prefix(line + width, "\r\n") ? 2 : line[width] != '\0');
        if (!*word)
            continue;
        if (!has_version) {
            if (!(has_version = g_str_equal(word, AOT_TOKENS_VERSION)))
                return fail(error,
                            "%s: it starts with %.20s, and only " AOT_TOKENS_VERSION " is known",
                            name, word);
            continue;
        }
        guint64 token = 0;
        const MethodIdentity *method =
            g_ascii_string_to_unsigned(word, 10, 0, G_MAXUINT32, &token, NULL)
                ? assembly_method(assembly, (guint32)token)
                : NULL;
        if (!method && *assembly_method_name(assembly, (guint32)token))
            return fail(error,
                        "%s: byte %zu, line %u: the signature of %.200s in %s is damaged, or too "
                        "long or deep",
                        name, offset, number, assembly_method_name(assembly, (guint32)token),
                        assembly_identity(assembly)->path);
        if (!method)
            return fail(error, "%s: byte %zu, line %u: '%.20s' is not the token of a method in %s",
                        name, offset, number, word, assembly_identity(assembly)->path);
        g_ptr_array_add(methods, (void *)method);
    }
    return TRUE;
}
