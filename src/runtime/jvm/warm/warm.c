#include "runtime/jvm/warm/warm.h"

#include "base/error.h"
#include "base/phrase.h"
#include "runtime/jvm/warm/class_sources.h"
#include "runtime/jvm/warm/launcher.h"
#include "runtime/jvm/warm/words.h"
#include "warm/timing.h"

#include <glib/gstdio.h>

/* A JVM that records for an AOT cache writes it all as it exits. */
enum {
    GRACE_MS = 60000
};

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
    /* The earlier check that the archive maps was made without the command's agents. */
    return class_sources_add_to_result(before, after, result) > 0 ||
           fail(error, "the JVM took no class from the archive, so nothing is kept; an agent can "
                       "prevent it");
}

static void describe_archive(const ArchiveRecipe *recipe, gint64 bytes, WarmResult *result)
{
    static const Column column = {"archive", NULL, COLUMN_NAME};
    const char *words = warm_result_text(
        result, "%s/" WARM_IMAGES "/%s: %s of %s, which the JVM maps", result->folder, recipe->file,
        recipe->description, phrase_bytes(bytes).text);
    result->made = table_new(&column, 1);
    table_add_row(result->made, ROW_NONE, &(Cell){.text = words});
    warm_result_add_detail(result, (WarmDetail){.key = "archive", .text = recipe->name});
    warm_result_add_figure(result,
                           (WarmFigure){.key = "bytes", .before = CELL_NULL, .after = bytes});
}

static gboolean warm_java(const WarmRequest *request, const Sources *sources, WarmResult *result,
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
    Runner runner = {
        .folder = &folder,
        .remarks = sources->profile,
        .product = "archive",
        .command = as_installed,
        .arguments = command.arguments,
        .duration_ns = request->duration_ns,
        .grace_ms = GRACE_MS,
        .exits_on_signals = TRUE,
    };
    runner_init(&runner);
    g_auto(JavaArchive) archive = {.runner = &runner, .command = &command, .paths = &paths};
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
    describe_archive(archive.recipe, status.st_size, result);
    return java_launcher_write(&archive, stamp, status.st_size, error) &&
           (!timing_announce(&runner, request, runs, &recording) ||
            measure(&archive, runs, &recording, result, error)) &&
           warm_folder_commit(&folder, error);
}

const WarmMethod jvm_warm_method = {
    .run = warm_java,
    .command_words = "java's",
    .keys.figures = (const char *const[]){"bytes", NULL},
    .keys.measured_figures =
        (const char *const[]){"classes_archived", "classes_not_archived", NULL},
    .keys.details = (const char *const[]){"archive", "not_archived", NULL},
};
