#include "runtime/jvm/warm/warm.h"

#include "base/error.h"
#include "runtime/jvm/warm/launcher.h"
#include "runtime/jvm/warm/words.h"
#include "warm/timing.h"

#include <glib/gstdio.h>
#include <string.h>

/* A JVM that records for an AOT cache writes it all as it exits. */
enum {
    GRACE_MS = 60000
};

static void count_source(GArray *sources, const char *logged)
{
    gboolean is_file = g_regex_match_simple("^(/|(jar|file|nested):)", logged, G_REGEX_RAW, 0);
    const char *name = is_file                            ? logged
                       : g_str_has_prefix(logged, "jrt:") ? CLASS_SOURCE_JDK
                                                          : CLASS_SOURCE_DYNAMIC;
    guint i = 0;
    while (i < sources->len && !g_str_equal(g_array_index(sources, ClassSource, i).name, name))
        i++;
    if (i == sources->len)
        g_array_append_vals(sources, &(ClassSource){g_strdup(name)}, 1);
    g_array_index(sources, ClassSource, i).classes++;
}

/* A line of the log is `NAME source: SOURCE`. `sources` may be NULL. */
static void count_classes(const char *log, StartFigures *figures, GArray *sources)
{
    const char *key = " source: ";
    for (const char *at = log; (at = strstr(at, key));) {
        at += strlen(key);
        g_autofree char *source = g_strndup(at, strcspn(at, "\n"));
        gboolean is_archived = g_str_has_prefix(source, "shared objects file");
        figures->classes_archived += is_archived;
        figures->classes_not_archived += !is_archived;
        if (sources && !is_archived)
            count_source(sources, source);
    }
}

static int compare_sources(const void *a, const void *b)
{
    gint64 left = ((const ClassSource *)a)->classes;
    gint64 right = ((const ClassSource *)b)->classes;
    return (left < right) - (left > right);
}

static gboolean measure(const JavaArchive *archive, guint runs, const RunResult *recording,
                        WarmResult *result, GError **error)
{
    RunResult first;
    g_autofree char *before = java_archive_trace(archive, AS_INSTALLED, &first, error);
    if (!before)
        return FALSE;
    if (!timing_can_repeat(archive->runner, &first, recording))
        return TRUE;
    RunResult second;
    g_autofree char *after = java_archive_trace(archive, WARMED, &second, error);
    if (!after || !timing_compare(archive->runner, runs, &first, result, error))
        return FALSE;
    if (!result->runs)
        return TRUE;
    result->not_archived = g_array_new(FALSE, FALSE, sizeof(ClassSource));
    count_classes(before, &result->before, NULL);
    count_classes(after, &result->after, result->not_archived);
    g_array_sort(result->not_archived, compare_sources);
    /* Only this run had the agents in it. */
    return result->after.classes_archived > 0 ||
           fail(error, "the JVM took no class from the archive, so nothing is kept; an agent can "
                       "prevent it");
}

gboolean warm_java(const WarmRequest *request, const Sources *sources, WarmResult *result,
                   GError **error)
{
    g_auto(JavaCommand) command = {0};
    g_auto(WarmFolder) folder = {0};
    if (!java_command_parse(&command, request->command, error) ||
        !warm_folder_open(&folder, request->folder, request->forces, error))
        return FALSE;
    g_auto(GStrv) kept = java_command_words(&command, NULL, NULL);
    warm_guard_options(request, &folder, kept);
    g_auto(JavaPaths) paths;
    java_paths_survey(&paths, &command);
    g_auto(GStrv) as_installed = java_command_words(&command, NULL, command.arguments);
    Runner runner = {&folder,           sources->profile,     "archive", as_installed,
                     command.arguments, request->duration_ns, GRACE_MS,  .exits_on_signals = TRUE};
    runner_init(&runner);
    g_auto(JavaArchive) archive = {&runner, &command, &paths};
    g_autofree char *stamp =
        java_archive_choose(&archive, error) ? java_launcher_stamp(&archive, error) : NULL;
    if (!stamp)
        return FALSE;
    guint runs = timing_choose_runs(request);
    request->tell("recording one run of the program; Ctrl-C ends it and goes on");
    RunResult recording;
    if (!java_archive_record(&archive, &recording, error))
        return FALSE;
    request->tell("building the archive");
    if (!java_archive_build(&archive, error))
        return FALSE;
    GStatBuf status;
    if (g_stat(archive.path, &status) != 0)
        return fail_errno(error, archive.path);
    *result = (WarmResult){request->folder, .archive = archive.recipe->kind,
                           .archive_file = archive.recipe->file, .after.bytes = status.st_size};
    return java_launcher_write(&archive, stamp, status.st_size, error) &&
           (!timing_announce(&runner, request, runs, &recording) ||
            measure(&archive, runs, &recording, result, error)) &&
           warm_folder_commit(&folder, error);
}
