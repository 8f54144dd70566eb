#include "base/draft.h"

#include "base/error.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *output_name(const char *path)
{
    return g_str_equal(path, "-") ? "standard output" : path;
}

gboolean finish_standard_output(GError **error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE ||
           fail_errno(error, "standard output");
}

gboolean draft_check_target(const char *path, GError **error)
{
    return !g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fail(error, "%s: not a regular file", path);
}

/* A file with no name disappears however the process ends, so that is tried first. Not every file
 * system has such files. */
static int create(Draft *draft)
{
    g_autofree char *folder = g_path_get_dirname(draft->target);
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    draft->is_nameless = fd >= 0;
    draft->draft_path = fd >= 0 ? g_strdup_printf("/proc/self/fd/%d", fd)
                                : g_strconcat(draft->target, ".XXXXXX", NULL);
    return fd >= 0 ? fd : g_mkstemp_full(draft->draft_path, O_WRONLY | O_CLOEXEC, 0666);
}

gboolean draft_open(Draft *draft, const char *path, GError **error)
{
    if (g_str_equal(path, "-")) {
        *draft = (Draft){stdout, output_name(path)};
        return TRUE;
    }
    if (!draft_check_target(path, error))
        return FALSE;
    char *real = realpath(path, NULL);
    *draft = (Draft){.path = path, .target = real ? real : g_strdup(path), .widest_mode = 0777};
    int fd = create(draft);
    if (fd >= 0 && (draft->file = fdopen(fd, "w")))
        return TRUE;
    fail_errno(error, path);
    g_clear_pointer(&draft->draft_path, g_free);
    return FALSE;
}

static gboolean give_name(Draft *draft)
{
    g_autofree char *name = g_strdup_printf("%s.%06x", draft->target, g_random_int() >> 8);
    if (linkat(AT_FDCWD, draft->draft_path, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
        return FALSE;
    g_free(draft->draft_path);
    draft->draft_path = g_steal_pointer(&name);
    draft->is_nameless = FALSE;
    return TRUE;
}

gboolean draft_commit(Draft *draft, GError **error)
{
    if (!draft->target)
        return finish_standard_output(error);
    if (fflush(draft->file) != 0 || ferror(draft->file))
        return fail_errno(error, draft->path);
    struct stat old;
    if (stat(draft->target, &old) == 0) {
        fchmod(fileno(draft->file), old.st_mode & draft->widest_mode);
        /* Else a crash of the machine could leave neither the old file nor the new. */
        if (fsync(fileno(draft->file)) != 0 && errno != EINVAL)
            return fail_errno(error, draft->path);
    }
    if ((draft->is_nameless && !give_name(draft)) || fclose(g_steal_pointer(&draft->file)) != 0 ||
        g_rename(draft->draft_path, draft->target) != 0)
        return fail_errno(error, draft->path);
    g_clear_pointer(&draft->draft_path, g_free);
    return TRUE;
}

void draft_clear(Draft *draft)
{
    if (draft->target)
        g_clear_pointer(&draft->file, fclose);
    if (draft->draft_path && !draft->is_nameless)
        g_unlink(draft->draft_path);
    g_clear_pointer(&draft->draft_path, g_free);
    g_clear_pointer(&draft->target, g_free);
}

gboolean write_file(const char *path, const char *bytes, gsize size, GError **error)
{
    g_auto(Draft) draft = {0};
    if (!draft_open(&draft, path, error))
        return FALSE;
    fwrite(bytes, 1, size, draft.file);
    return draft_commit(&draft, error);
}
