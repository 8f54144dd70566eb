#include "cli/output_check.h"

#include "base/error.h"
#include "format/aot/profile.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    HEAD_SIZE = 1 << 20
};

typedef struct {
    const char *name;
    /* These are stricter than the readers, which find what they can in a log or a damaged file. */
    const char *start; /* a pattern for how the file begins */
    const char *line;  /* and one for each of its lines; either may be NULL */
    gboolean is_gzipped;
    gboolean holds_its_input; /* so it may take that input's place */
} KindRow;

static const KindRow kinds[] = {
    [FILE_TRACE] = {"a jitwick trace", "\\x89JWK\\r\\n\\x1a\\n", .holds_its_input = TRUE},
    [FILE_PAGE] = {"a page of jitwick's", "<!doctype html>[\\s\\S]{0,1000}<title>jitwick</title>"},
    [FILE_PPROF] = {"a pprof export", "\\x32\\x00[\\x0a\\x32]", .is_gzipped = TRUE},
    [FILE_SPEEDSCOPE] = {"a speedscope file",
                         "\\{\\s*\"\\$schema\":\\s*\"https://www\\.speedscope\\.app/"},
    /* Many a settings file has a number on each line, but no callers, parameters or arrays. A web
     * server's log has two numbers. */
    [FILE_FOLDED] = {"a file of folded stacks", "[^;([]*[;([]",
                     "(?!.*(\\x00| \\d+ \\d+\\r?(\\n|\\z)))\\S.* \\d+"},
    [FILE_CHROME] = {"a timeline of trace events", "\\{\\s*\"traceEvents\":"},
    [FILE_COUNTS_JSON] = {"a file of call counts", "\\[\\s*(\\]\\s*\\z|\\{\\s*\"class_name\":)"},
    [FILE_BASELINE_PROFILE] = {"a baseline profile", .line = "[HSP]*\\[*L[^ ;]+;(->\\S+)?"},
    [FILE_METHODS_TXT] = {"a methods.txt", .line = "JIT method .*"},
    [FILE_AOT_PROFILE] = {"an AOT profile", AOT_MAGIC, .holds_its_input = TRUE},
    [FILE_TOKEN_FOLDER] = {"a folder"},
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

static gboolean is_of_kind(const char *path, const KindRow *kind)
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

gboolean output_check(const char *path, FileKind kind, gboolean forces, char **inputs,
                      GError **error)
{
    /* What is no regular file is never replaced, and its writer says so. */
    struct stat old;
    if (g_str_equal(path, "-") || stat(path, &old) != 0 || !S_ISREG(old.st_mode) ||
        old.st_size == 0)
        return TRUE;
    const KindRow *row = &kinds[kind];
    if (kind == FILE_TOKEN_FOLDER)
        return fail_usage(error, "-o %s is a file, and token files go in a folder", path);
    gboolean is_same_kind = is_of_kind(path, row);
    if (is_among(&old, inputs) && !(is_same_kind && row->holds_its_input))
        return fail_usage(error, "-o %s would replace an input", path);
    return is_same_kind || forces ||
           fail_usage(error,
                      "%s exists and is not %s; choose another -o, or replace it with --force",
                      path, row->name);
}
