#include "runtime/jvm/warm/archive.h"

#include "base/error.h"
#include "runtime/jvm/warm/jar_manifest.h"
#include "runtime/jvm/warm/words.h"

#include <glib/gstdio.h>
#include <string.h>

#define RECORDING "recording"

static const ArchiveRecipe aot_cache = {
    .name = "aot-cache",
    .description = "an AOT cache",
    .file = WARM_AOT_CACHE,
    .record = {"-XX:AOTMode=record", "-XX:AOTConfiguration="},
    .build = {"-XX:AOTMode=create", "-XX:AOTConfiguration=", "-XX:AOTCache="},
    .use = "-XX:AOTCache=",
    .insist = "-XX:AOTMode=on",
};

/* This archive is built from a list of classes, and not at exit. That way needs no base archive,
 * and survives a kill. */
static const ArchiveRecipe class_data = {
    .name = "class-data",
    .description = "a class-data archive",
    .file = WARM_CLASS_ARCHIVE,
    .record = {"-Xshare:auto", "-XX:DumpLoadedClassList="},
    .build = {"-Xshare:dump", "-XX:SharedClassListFile=", "-XX:SharedArchiveFile="},
    .use = "-XX:SharedArchiveFile=",
    .insist = "-Xshare:on",
};

/* The JVM expands % and trips on quotes in the names of files that it writes. So those of the draft
 * are reached through our descriptor of the folder. */
static char *draft_option(const JavaArchive *archive, const char *option, const char *name)
{
    const WarmFolder *folder = archive->runner->folder;
    g_autofree char *pid = g_file_read_link("/proc/self", NULL);
    g_autofree char *draft = g_path_get_basename(folder->draft);
    return pid ? g_strdup_printf("%s/proc/%s/fd/%d/%s/%s", option, pid, folder->lock, draft, name)
               : g_strconcat(option, folder->draft, "/", name, NULL);
}

/* Joins the last lines of the answer, in which the JVM gives its reason, into one. */
static char *last_words(char *answer)
{
    g_auto(GStrv) lines = g_strsplit(g_strstrip(answer), "\n", -1);
    guint count = g_strv_length(lines);
    return count ? g_strjoinv("; ", lines + count - MIN(count, 5)) : g_strdup("nothing");
}

/* Runs the JVM and none of the program. Its refusal is an error that starts with `lead`. */
static char *ask_jvm(const JavaArchive *archive, const JavaCommand *command,
                     const char *const *options, const char *lead, gboolean *was_refused,
                     GError **error)
{
    g_auto(GStrv) words = java_command_words(command, options, NULL);
    int status;
    g_autofree char *answer = runner_ask(archive->runner, words, &status, error);
    if (!answer || status == 0)
        return g_steal_pointer(&answer);
    g_autofree char *reason = last_words(answer);
    fail(error, "%s; it said: %s", lead, reason);
    if (was_refused)
        *was_refused = TRUE;
    return NULL;
}

/* Older JVMs look a jar up by its URL, escapes and all, and say nothing when they miss it. */
static void warn_of_escaped_paths(const JavaArchive *archive)
{
    const JavaCommand *command = archive->command;
    const char *lists[] = {command->jar, command->class_path, command->module_path};
    for (size_t i = 0; !archive->knows_aot && i < G_N_ELEMENTS(lists); i++) {
        if (lists[i] && g_regex_match_simple("[^\\w/:.~!$&'()*+,@-]", lists[i], G_REGEX_RAW, 0))
            runner_warn(archive->runner,
                        "this JDK may archive no class from a jar whose path has a space or "
                        "another character that a URL escapes, as in %.200s",
                        lists[i]);
    }
}

static gboolean has_own_loader(const JavaCommand *command)
{
    for (guint i = 0; i < command->options->len; i++) {
        if (g_str_has_prefix(command->options->pdata[i], "-Djava.system.class.loader="))
            return TRUE;
    }
    return FALSE;
}

/* Whether the command has options that can change classes which an AOT cache has already linked. */
static gboolean meddles_with_loading(const JavaCommand *command)
{
    return has_own_loader(command) || command->agents->len > 0;
}

gboolean java_archive_choose(JavaArchive *archive, GError **error)
{
    g_autofree char *flags =
        ask_jvm(archive, &(JavaCommand){archive->command->launcher},
                (const char *[]){"-Xlog:disable", "-XX:+PrintFlagsFinal", "-version", NULL},
                "warm needs a HotSpot JVM of version 17 or later", NULL, error);
    if (!flags)
        return FALSE;
    archive->knows_aot = strstr(flags, " AOTMode ") != NULL;
    const char *directory = archive->paths->directory;
    gboolean meddles = meddles_with_loading(archive->command);
    archive->recipe = archive->knows_aot && !directory && !meddles ? &aot_cache : &class_data;
    archive->path = g_build_filename(archive->runner->folder->images, archive->recipe->file, NULL);
    warn_of_escaped_paths(archive);
    if (archive->paths->half_read_jar)
        runner_warn(archive->runner,
                    "%s: only the first %d MiB of its manifest is read, so `run` may not notice a "
                    "change to a jar of its Class-Path",
                    archive->paths->half_read_jar, JAR_LONGEST_SECTION >> 20);
    if (directory)
        runner_warn(archive->runner,
                    "%s is a directory, and the JVM archives no class from one, nor from what "
                    "follows it on the path%s; give it jars alone to gain more",
                    directory, archive->knows_aot ? ", and then makes no AOT cache" : "");
    else if (meddles && archive->knows_aot)
        runner_warn(archive->runner, "an AOT cache does not suit an agent or a system class loader "
                                     "of the program's own, so a class-data archive is made");
    return TRUE;
}

void java_archive_clear(JavaArchive *archive)
{
    g_free(archive->path);
}

gboolean java_archive_record(const JavaArchive *archive, RunResult *result, GError **error)
{
    const char *const *record = archive->recipe->record;
    g_autofree char *output = draft_option(archive, record[1], RECORDING);
    /* Without this option the JVM lists every class that it will leave out. */
    const char *quiet = archive->recipe == &aot_cache ? "-Xlog:aot*=error" : NULL;
    g_auto(GStrv) words =
        java_command_words(archive->command, (const char *[]){record[0], output, quiet, NULL},
                           archive->command->arguments);
    if (!runner_record(archive->runner, words, NULL, result, error))
        return FALSE;
    g_autofree char *path = g_build_filename(archive->runner->folder->draft, RECORDING, NULL);
    GStatBuf status;
    if (g_stat(path, &status) != 0 || status.st_size == 0)
        return fail(error,
                    "the JVM, which ended with status %d, left no record of the run; it failed to "
                    "start, or was killed",
                    result->end.status);
    runner_warn_of_failure(archive->runner, result);
    return TRUE;
}

/* `dumped` is as much of the `whole` command as the JVM is to see while it builds. */
static gboolean build_and_verify(const JavaArchive *archive, const JavaCommand *whole,
                                 const JavaCommand *dumped, gboolean *was_refused, GError **error)
{
    const ArchiveRecipe *recipe = archive->recipe;
    g_autofree char *name = g_build_filename(WARM_IMAGES, recipe->file, NULL);
    g_autofree char *input = draft_option(archive, recipe->build[1], RECORDING);
    g_autofree char *output = draft_option(archive, recipe->build[2], name);
    g_autofree char *built =
        ask_jvm(archive, dumped, (const char *[]){recipe->build[0], input, output, NULL},
                "the JVM could not build the archive", was_refused, error);
    if (!built)
        return FALSE;
    g_autofree char *use = g_strconcat(recipe->use, archive->path, NULL);
    /* Without the program's own loader, its main class may not be found. */
    JavaCommand checked = *whole;
    const char *only_start = "--dry-run";
    if (has_own_loader(archive->command)) {
        checked.class_path = whole->jar ? whole->jar : whole->class_path;
        checked.jar = NULL;
        only_start = "-version";
    }
    g_autofree char *started =
        ask_jvm(archive, &checked, (const char *[]){recipe->insist, use, only_start, NULL},
                "the JVM could not start the program with the archive", was_refused, error);
    return started != NULL;
}

/* Whether an option makes a starting JVM run the program's code, open a port, or write over what
 * the recorded run wrote. An archive depends on no such option. */
static gboolean acts_at_start(const char *option)
{
    return g_regex_match_simple(
        "^(-D(java\\.system\\.class\\.loader|java\\.security\\.manager=(?!(dis)?allow$)|"
        "java\\.nio\\.file\\.spi\\.|com\\.sun\\.management)|-Xlog|-splash:|"
        "-XX:(StartFlightRecording|LogFile|On\\w*Error))",
        option, G_REGEX_RAW, 0);
}

gboolean java_archive_build(const JavaArchive *archive, GError **error)
{
    /* An agent would run, and might wait for a debugger. The module that one brings must stay. */
    JavaCommand whole = *archive->command;
    g_autoptr(GPtrArray) stand_ins = g_ptr_array_new();
    for (guint i = 0; i < whole.agents->len; i++) {
        if (g_str_has_prefix(whole.agents->pdata[i], "-javaagent:"))
            g_ptr_array_add(stand_ins, "--add-modules=java.instrument");
    }
    whole.agents = stand_ins;
    g_autoptr(GPtrArray) passive = g_ptr_array_new();
    for (guint i = 0; i < whole.options->len; i++) {
        const char *option = whole.options->pdata[i];
        if (!acts_at_start(option))
            g_ptr_array_add(passive, (char *)option);
        else if (g_str_has_prefix(option, "-Dcom.sun.management"))
            g_ptr_array_add(stand_ins, "--add-modules=jdk.management.agent");
        else if (g_str_has_prefix(option, "-XX:StartFlightRecording"))
            g_ptr_array_add(stand_ins, "--add-modules=jdk.jfr");
    }
    whole.options = passive;
    JavaCommand dumped = whole;
    if (archive->paths->archivable_path)
        dumped.class_path = archive->paths->archivable_path;
    g_autoptr(GError) cause = NULL;
    gboolean was_refused = FALSE;
    if (build_and_verify(archive, &whole, &dumped, &was_refused, &cause))
        return TRUE;
    if (!was_refused || !archive->paths->directory) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    /* A directory in a manifest or on the module path cannot be cut off. */
    JavaCommand jdk_alone = {
        .launcher = dumped.launcher, .options = dumped.options, .class_path = ""};
    if (!build_and_verify(archive, &whole, &jdk_alone, NULL, error))
        return FALSE;
    runner_warn(archive->runner, "only the JDK's own classes are archived");
    return TRUE;
}

char *java_archive_trace(const JavaArchive *archive, Variant variant, RunResult *result,
                         GError **error)
{
    g_autofree char *logging =
        draft_option(archive, "-Xlog:class+load:file=", "classes.log:none:filecount=0");
    g_autofree char *use = g_strconcat(archive->recipe->use, archive->path, NULL);
    g_auto(GStrv) words = java_command_words(
        archive->command,
        (const char *[]){logging, variant == WARMED ? use : NULL, archive->recipe->insist, NULL},
        archive->command->arguments);
    g_autofree char *path = g_build_filename(archive->runner->folder->draft, "classes.log", NULL);
    char *log = NULL;
    g_unlink(path);
    if (runner_run_silently(archive->runner, words, NULL, result, error) &&
        !g_file_get_contents(path, &log, NULL, NULL))
        log = g_strdup("");
    return log;
}
