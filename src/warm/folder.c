#include "warm/folder.h"

#include "format/warm_manifest.h"
#include "launch/agents.h"
#include "model/error.h"
#include "model/folder.h"
#include "model/warm_result.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define IMAGES "images"

static const char *const entries[] = {IMAGES, WARM_LAUNCHER, WARM_JITTED_LIST};

/* It starts no other process, since each would cost a millisecond. */
static const char launcher_head[] =
    "#!/bin/sh\n"
    "# Made by `jitwick warm`. Starts the program with the precompiled images beside this file.\n"
    "case $0 in /*) here=$0 ;; *) here=$PWD/$0 ;; esac\n"
    "if [ -L \"$here\" ]; then here=$(readlink -f \"$here\"); fi\n"
    "# The loader takes its folder out of this again.\n"
    "export LD_LIBRARY_PATH=\"${here%/*}/" IMAGES "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\n"
    "exec";

static gboolean write_launcher(const WarmFolder *folder, const Program *program, GError **error)
{
    g_autoptr(GString) script = g_string_new(launcher_head);
    g_auto(GStrv) command = program_command(program, (const char *[]){WARM_OPTION, NULL},
                                            (const char *[]){program->assembly, NULL});
    for (char **word = command; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(script, " %s", quoted);
    }
    g_string_append(script, " \"$@\"\n");
    g_autofree char *path = g_build_filename(folder->draft, WARM_LAUNCHER, NULL);
    return g_file_set_contents_full(path, script->str, -1, G_FILE_SET_CONTENTS_NONE, 0777, error);
}

static gboolean copy_loader(const WarmFolder *folder, GError **error)
{
    g_autofree char *from = agent_path(WARM_LOADER);
    g_autofree char *to = g_build_filename(folder->images, WARM_LOADER, NULL);
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(from, &bytes, &size, error) &&
           g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* The first of the entries, or of the files among the images, that is not ours; or NULL. */
static char *find_foreign_file(const WarmFolder *folder)
{
    g_autofree char *images = g_build_filename(folder->path, IMAGES, NULL);
    g_autoptr(GPtrArray) names = folder_list(images);
    gboolean has_loader = FALSE;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        has_loader |= g_str_equal(name, WARM_LOADER);
        if (!g_regex_match_simple("^(" WARM_LOADER "|" WARM_MANIFEST
                                  "|[0-9A-F-]{36}" WARM_IMAGE_SUFFIX ")$",
                                  name, G_REGEX_RAW, 0))
            return g_build_filename(IMAGES, name, NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        g_autofree char *path = g_build_filename(folder->path, entries[i], NULL);
        g_autofree char *script = NULL;
        gboolean is_other_script = has_loader && g_str_equal(entries[i], WARM_LAUNCHER) &&
                                   g_file_get_contents(path, &script, NULL, NULL) &&
                                   !strstr(script, WARM_OPTION);
        if (is_other_script ||
            (!has_loader && g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)))
            return g_strdup(entries[i]);
    }
    return NULL;
}

gboolean warm_folder_open(WarmFolder *folder, const char *path, const Program *program,
                          GError **error)
{
    *folder = (WarmFolder){path_absolute(path), .lock = -1,
                           .is_new = !g_file_test(path, G_FILE_TEST_EXISTS)};
    if (strpbrk(folder->path, ":;"))
        return fail(error, "%s: a library path cannot hold : or ; so choose another folder",
                    folder->path);
    if (g_mkdir_with_parents(path, 0777) != 0 ||
        (folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_errno(error, path);
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "%s: another `jitwick warm` is writing it", path);
    g_autofree char *foreign = find_foreign_file(folder);
    if (foreign)
        return fail(error,
                    "%s/%s is there already, and warm did not make it; choose another folder", path,
                    foreign);
    folder->draft = g_build_filename(folder->path, ".jitwick-draft", NULL);
    folder->images = g_build_filename(folder->draft, IMAGES, NULL);
    folder_remove(folder->draft);
    return (g_mkdir_with_parents(folder->images, 0777) == 0 || fail_errno(error, path)) &&
           copy_loader(folder, error) && write_launcher(folder, program, error);
}

/* Old files are moved aside and never written to, since running programs have them mapped. */
gboolean warm_folder_commit(const WarmFolder *folder, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        g_autofree char *new = g_build_filename(folder->draft, entries[i], NULL);
        g_autofree char *old = g_strconcat(new, ".old", NULL);
        g_autofree char *path = g_build_filename(folder->path, entries[i], NULL);
        gboolean has_new = g_file_test(new, G_FILE_TEST_EXISTS);
        if (!has_new || g_file_test(path, G_FILE_TEST_IS_DIR))
            g_rename(path, old);
        if (has_new && g_rename(new, path) != 0)
            return fail_errno(error, path);
    }
    return TRUE;
}

void warm_folder_clear(WarmFolder *folder)
{
    if (folder->draft)
        folder_remove(folder->draft);
    /* This fails, as it should, once anything is in it. */
    if (folder->is_new)
        g_rmdir(folder->path);
    if (folder->path && folder->lock >= 0)
        close(folder->lock);
    g_free(folder->path);
    g_free(folder->draft);
    g_free(folder->images);
}
