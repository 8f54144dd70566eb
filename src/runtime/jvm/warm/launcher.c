#include "runtime/jvm/warm/launcher.h"

#include "base/error.h"
#include "runtime/jvm/jdk.h"
#include "runtime/jvm/warm/words.h"

#include <stdlib.h>

/* Lines of both listings have two fields before the name. The JDK is too large to sum. */
static const char listings[] =
    "    export LC_ALL=C PATH=\"$PATH:/usr/bin:/bin\"\n"
    "    list_times() { with_jdk with_files stat -Lc '%s %Y/%.9Z %n'; }\n"
    "    list_contents() { with_jdk with_files stat -Lc '%s %Y %n'; with_files cksum; }\n";

/* The change time catches a jar that is rebuilt with the same size and date. A copy has a new one
 * as well, so then the contents decide. */
static const char comparison[] =
    "    if [ \"$(list_times)\" = \"$old_times\" ]; then return; fi\n"
    "    { printf '%s\\n' \"$old_contents\" | sort -u; list_contents | sort -u; } | sort | uniq -u "
    "|\n"
    "        { read -r _ _ file && printf '%s has changed since `jitwick warm` ran' \"$file\"; }\n"
    ")\n";

static gboolean add_listing(GString *stamp, const char *functions, const char *name,
                            const Runner *runner, GError **error)
{
    g_autofree char *path = g_build_filename(runner->folder->draft, "listing.sh", NULL);
    g_autofree char *script = g_strconcat(functions, "list_", name, "\n", NULL);
    if (!g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_NONE, 0666, error))
        return FALSE;
    int status;
    g_autofree char *listing =
        runner_ask(runner, (char *[]){"/bin/sh", path, NULL}, &status, error);
    if (!listing)
        return FALSE;
    if (status == STATUS_NOT_FOUND || !g_ascii_isdigit(*listing))
        return fail(error, "warm needs `stat` and `cksum`; on Debian, install coreutils");
    g_autofree char *quoted = g_shell_quote(g_strchomp(listing));
    g_string_append_printf(stamp, "    old_%s=%s\n", name, quoted);
    return TRUE;
}

char *java_launcher_stamp(const JavaArchive *archive, GError **error)
{
    g_autofree char *real = realpath(archive->command->launcher, NULL);
    g_autofree char *lib = g_canonicalize_filename("../../lib", real);
    g_autofree char *quoted = g_shell_quote(lib);
    g_autofree char *functions =
        g_strdup_printf("    with_files() { \"$@\"%s 2>/dev/null; }\n"
                        "    with_jdk() { \"$@\" %s/modules %s/*/libjvm.so; }\n%s",
                        archive->paths->files->str, quoted, quoted, listings);
    g_autoptr(GString) stamp = g_string_new(functions);
    if (!add_listing(stamp, functions, "times", archive->runner, error) ||
        !add_listing(stamp, functions, "contents", archive->runner, error))
        return NULL;
    return g_string_free(g_steal_pointer(&stamp), FALSE);
}

/* With another archive's option beside ours, the JVM might not start at all. */
static void add_option_check(GString *script, const JavaCommand *command)
{
    g_string_append(script, "    case \"");
    for (const char *const *name = java_option_variables; *name; name++)
        g_string_append_printf(script, "$%s ", *name);
    g_string_append_printf(script, "%s\" in ", jdk_is_java(command->launcher) ? "" : "$*");
    for (const char *const *option = java_archive_options; *option; option++)
        g_string_append_printf(script, "*%s*%s", *option, option[1] ? "|" : ")\n");
    g_string_append(script,
                    "        echo \"the JVM's options choose another\"; return ;;\n    esac\n");
}

static void add_archive_check(GString *script, const JavaArchive *archive, gint64 bytes)
{
    g_string_append_printf(
        script,
        "    case $here in *:*) echo 'the JVM cannot take a path with : in it'; return ;; esac\n"
        "    if [ \"$(stat -Lc %%s \"${here%%/*}/" WARM_IMAGES
        "/%s\" 2>/dev/null)\" != %" G_GINT64_FORMAT " ]; then\n"
        "        echo 'it is missing or damaged'; return\n"
        "    fi\n",
        archive->recipe->file, bytes);
}

/* Our options come first, so that the user's -Xlog has the last word. */
static void add_start(GString *script, const JavaArchive *archive)
{
    const char *launcher = archive->command->launcher;
    /* The JVM's complaints would go to the program's stdout. */
    const char *quiet = archive->knows_aot ? "-Xlog:cds*=off,aot*=off" : "-Xlog:cds*=off";
    const char *loud =
        archive->knows_aot ? "-Xlog:cds*=warning,aot*=warning:stderr" : "-Xlog:cds*=warning:stderr";
    g_auto(GStrv) ours =
        java_command_words(&(JavaCommand){(char *)launcher},
                           (const char *[]){quiet, loud, archive->recipe->use, NULL}, NULL);
    g_auto(GStrv) theirs = java_command_words(archive->command, NULL, NULL);
    g_string_append(script, "set --");
    script_add_words(script, theirs + 1);
    g_string_append(script, " \"$@\"\nif [ -z \"$jitwick_obstacle\" ]; then\n    exec");
    script_add_words(script, ours);
    g_string_append_printf(script, "\"${here%%/*}/" WARM_IMAGES "/%s\" \"$@\"\nfi\n",
                           archive->recipe->file);
    g_string_append(script, "printf 'jitwick: running without the archive, because %s\\n' "
                            "\"$jitwick_obstacle\" >&2\nexec");
    script_add_words(script, (char *[]){(char *)launcher, NULL});
    g_string_append(script, " \"$@\"\n");
}

gboolean java_launcher_write(const JavaArchive *archive, const char *stamp, gint64 archive_bytes,
                             GError **error)
{
    g_autoptr(GString) script =
        g_string_new("# Prints why the archive cannot be used, or nothing.\nfind_obstacle() (\n");
    g_string_append(script, stamp);
    add_option_check(script, archive->command);
    add_archive_check(script, archive, archive_bytes);
    g_string_append(script, comparison);
    g_string_append(script, "jitwick_obstacle=$(find_obstacle \"$@\")\n");
    add_start(script, archive);
    return warm_folder_write_launcher(archive->runner->folder, script->str, error);
}
