#include "record/series/part_files.h"

#include "base/folder.h"
#include "format/trace/container.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define EXTENSION ".jwk"
#define UNFINISHED ".unfinished"

typedef struct {
    guint number;
    char *path;
} PartFile;

static char *stem_of(const char *path)
{
    return g_strndup(path,
                     strlen(path) - (g_str_has_suffix(path, EXTENSION) ? strlen(EXTENSION) : 0));
}

static void clear_file(void *file)
{
    g_free(((PartFile *)file)->path);
}

static int highest_first(const void *a, const void *b)
{
    return (int)((const PartFile *)b)->number - (int)((const PartFile *)a)->number;
}

static GArray *list_parts(const char *out)
{
    g_autofree char *folder = g_path_get_dirname(out);
    g_autofree char *out_name = g_path_get_basename(out);
    g_autofree char *stem = stem_of(out_name);
    g_autoptr(GRegex) rest = g_regex_new(
        "^-\\d{8}T\\d{6}Z-(\\d{6,9})\\" EXTENSION "(\\" UNFINISHED ")?\\z", G_REGEX_RAW, 0, NULL);
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(PartFile));
    g_array_set_clear_func(parts, clear_file);
    g_autoptr(GPtrArray) names = folder_list(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_str_has_prefix(name, stem) || !g_regex_match(rest, name + strlen(stem), 0, &match))
            continue;
        g_autofree char *digits = g_match_info_fetch(match, 1);
        PartFile part = {(guint)g_ascii_strtoull(digits, NULL, 10),
                         g_build_filename(folder, name, NULL)};
        g_array_append_val(parts, part);
    }
    g_array_sort(parts, highest_first);
    return parts;
}

guint part_files_highest(const char *out)
{
    g_autoptr(GArray) parts = list_parts(out);
    return parts->len ? g_array_index(parts, PartFile, 0).number : 0;
}

char *part_files_name(const char *out, guint number, gint64 unix_us)
{
    g_autofree char *stem = stem_of(out);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(unix_us / G_USEC_PER_SEC);
    g_autofree char *stamp = g_date_time_format(time, "%Y%m%dT%H%M%SZ");
    return g_strdup_printf("%s-%s-%06u" EXTENSION, stem, stamp, number);
}

void part_files_prune(const char *out, guint keep)
{
    g_autoptr(GArray) parts = list_parts(out);
    for (guint i = keep; i < parts->len; i++) {
        const char *path = g_array_index(parts, PartFile, i).path;
        g_autofree char *spools = g_strconcat(path, TRACE_SPOOL_FOLDER_SUFFIX, NULL);
        if (g_unlink(path) == 0 && g_str_has_suffix(path, UNFINISHED))
            folder_remove(spools);
    }
}

char *part_files_rescue(const char *out)
{
    g_autofree char *spools = g_strconcat(out, TRACE_SPOOL_FOLDER_SUFFIX, NULL);
    g_autofree char *part = part_files_name(out, part_files_highest(out) + 1, g_get_real_time());
    g_autofree char *aside = g_strconcat(part, UNFINISHED, NULL);
    g_autofree char *spools_aside = g_strconcat(aside, TRACE_SPOOL_FOLDER_SUFFIX, NULL);
    int fd = open(out, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    gboolean moved = fd >= 0 && g_file_test(spools, G_FILE_TEST_IS_DIR) && trace_file_lock(fd) &&
                     g_rename(out, aside) == 0 && g_rename(spools, spools_aside) == 0;
    if (fd >= 0)
        close(fd);
    return moved ? g_steal_pointer(&aside) : NULL;
}
