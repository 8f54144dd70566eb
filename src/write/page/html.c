#include "write/page/html.h"

#include "write/page/data.h"

#include <string.h>

/* The policy admits a style or a script by its hash, and so none that a name could smuggle in. */
static void append_hash(GString *html, const char *source)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)source, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *encoded = g_base64_encode(digest, size);
    g_string_append_printf(html, "'sha256-%s'", encoded);
}

/* Only a `<` can end a script element or start a comment in it. JSON has those only in strings. */
static void append_data(GString *html, const Page *page)
{
    g_autoptr(GString) json = page_data_make(page);
    const char *rest = json->str;
    for (const char *bracket; (bracket = strchr(rest, '<')); rest = bracket + 1) {
        g_string_append_len(html, rest, bracket - rest);
        g_string_append(html, "\\u003c");
    }
    g_string_append(html, rest);
}

GString *html_make(const Page *page)
{
    GString *html = g_string_new(NULL);
    g_auto(GStrv) pieces = g_strsplit(web_template, "%%", -1);
    for (char **piece = pieces; *piece; piece++) {
        if (g_str_equal(*piece, "style"))
            g_string_append(html, web_style);
        else if (g_str_equal(*piece, "script"))
            g_string_append(html, web_script);
        else if (g_str_equal(*piece, "style-hash"))
            append_hash(html, web_style);
        else if (g_str_equal(*piece, "script-hash"))
            append_hash(html, web_script);
        else if (g_str_equal(*piece, "data"))
            append_data(html, page);
        else
            g_string_append(html, *piece);
    }
    return html;
}
