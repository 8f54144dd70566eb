#include "runtime/jvm/warm/argfile.h"

#include <string.h>

#define BLANKS " \t\f\r\n"

/* Reads from just after the opening quote, to just after the closing one or to the end of the line.
 */
static const char *read_quoted(const char *at, char quote, GString *word)
{
    static const char letters[] = "nrtf";
    while (*at && *at != quote && *at != '\n' && *at != '\r') {
        if (*at != '\\' || !at[1]) {
            g_string_append_c(word, *at++);
        } else if (at[1] == '\n' || at[1] == '\r') {
            at += 1 + strspn(at + 1, BLANKS);
        } else {
            const char *letter = strchr(letters, at[1]);
            g_string_append_c(word, *(letter ? &"\n\r\t\f"[letter - letters] : &at[1]));
            at += 2;
        }
    }
    return at + (*at == quote);
}

char **java_argfile_read(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *at = text; *(at += strspn(at, BLANKS));) {
        g_autoptr(GString) word = g_string_new(NULL);
        while (!strchr(BLANKS "#", *at)) {
            if (*at == '"' || *at == '\'')
                at = read_quoted(at + 1, *at, word);
            else
                g_string_append_c(word, *at++);
        }
        /* As in java, a comment takes with it the word that it touches. */
        if (*at == '#')
            at += strcspn(at, "\r\n");
        else
            g_strv_builder_add(words, word->str);
    }
    return g_strv_builder_end(words);
}
