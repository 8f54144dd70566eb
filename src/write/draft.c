#include "write/draft.h"

#include "model/error.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

gboolean draft_check_target(const char *path, GError **error)
{
    return !g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fail(error, "%s: not a regular file", path);
}

gboolean draft_open(Draft *draft, const char *path, GError **error)
{
    if (g_str_equal(path, "-")) {
        *draft = (Draft){stdout, "standard output"};
        return TRUE;
    }
    if (!draft_check_target(path, error))
        return FALSE;
    g_autofree char *draft_path = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft_path, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, path);
    *draft = (Draft){fdopen(fd, "w"), path, g_steal_pointer(&draft_path)};
    return draft->file || fail_errno(error, path);
}

gboolean draft_commit(Draft *draft, GError **error)
{
    if (fflush(draft->file) != 0 || ferror(draft->file))
        return fail_errno(error, draft->path);
    if (!draft->draft_path)
        return TRUE;
    /* Else a crash of the machine could leave neither the old file nor the new. */
    if (g_file_test(draft->path, G_FILE_TEST_EXISTS) && fsync(fileno(draft->file)) != 0 &&
        errno != EINVAL)
        return fail_errno(error, draft->path);
    if (fclose(g_steal_pointer(&draft->file)) != 0 || g_rename(draft->draft_path, draft->path) != 0)
        return fail_errno(error, draft->path);
    g_clear_pointer(&draft->draft_path, g_free);
    return TRUE;
}

void draft_clear(Draft *draft)
{
    if (!draft->draft_path)
        return;
    g_clear_pointer(&draft->file, fclose);
    g_unlink(draft->draft_path);
    g_clear_pointer(&draft->draft_path, g_free);
}
