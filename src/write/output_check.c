#include "write/output_check.h"

#include "base/error.h"
#include "format/aot/profile.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    HEAD_SIZE = 1 << 20
};

const FileKind trace_file = {
    .name = "a jitwick trace",
    .start = "\\x89JWK\\r\\n\\x1a\\n",
    .holds_its_input = TRUE,
};

const FileKind page_file = {
    .name = "a page of jitwick's",
    .start = "<!doctype html>[\\s\\S]{0,1000}<title>jitwick</title>",
};

const FileKind aot_profile_file = {
    .name = "an AOT profile",
    .start = AOT_MAGIC,
    .holds_its_input = TRUE,
};

static gboolean starts_with(const char *pattern, const char *bytes, gsize size)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_NEWLINE_LF, 0, NULL);
    return g_regex_match_full(regex, bytes, (gssize)size, 0, 0, NULL, NULL);
}

static gboolean has_only_such_lines(const char *line, const char *head, gsize size)
{
    /* The head of a longer file ends inside a line. */
    const char *last_end = size == HEAD_SIZE ? memrchr(head, '\n', size) : NULL;
    g_autofree char *pattern = g_strdup_printf("(?:(?:%s)\\r?(?:\\n|\\z))++\\n*\\z", line);
    return starts_with(pattern, head, last_end ? (gsize)(last_end - head) : size);
}

static gboolean is_of_kind(const char *path, const FileKind *kind)
{
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return FALSE;
    g_autofree char *head = g_malloc(HEAD_SIZE);
    int size = gzread(file, head, HEAD_SIZE);
    gboolean is_packed_alike = (gzdirect(file) == 0) == kind->is_gzipped;
    gzclose(file);
    return size > 0 && is_packed_alike &&
           (!kind->start || starts_with(kind->start, head, (gsize)size)) &&
           (!kind->line || has_only_such_lines(kind->line, head, (gsize)size));
}

static gboolean is_among(const struct stat *file, char **paths)
{
    for (struct stat other; paths && *paths; paths++) {
        int status = g_str_equal(*paths, "-") ? fstat(STDIN_FILENO, &other) : stat(*paths, &other);
        if (status == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
            return TRUE;
    }
    return FALSE;
}

gboolean output_check(const char *path, const FileKind *kind, gboolean forces, char **inputs,
                      GError **error)
{
    /* What is no regular file is never replaced, and its writer says so. */
    struct stat old;
    if (g_str_equal(path, "-") || stat(path, &old) != 0 || !S_ISREG(old.st_mode) ||
        old.st_size == 0)
        return TRUE;
    if (kind->folder_of)
        return fail_usage(error, "-o %s is a file, and %s go in a folder", path, kind->folder_of);
    gboolean is_same_kind = is_of_kind(path, kind);
    if (is_among(&old, inputs) && !(is_same_kind && kind->holds_its_input))
        return fail_usage(error, "-o %s would replace an input", path);
    return is_same_kind || forces ||
           fail_usage(error,
                      "%s exists and is not %s; choose another -o, or replace it with --force",
                      path, kind->name);
}
