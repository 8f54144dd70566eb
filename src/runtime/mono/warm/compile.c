#include "runtime/mono/warm/compile.h"

#include "aot/file.h"
#include "base/error.h"
#include "base/folder.h"
#include "base/phrase.h"
#include "base/tool.h"
#include "format/warm/manifest.h"
#include "runtime/mono/warm/layout.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct {
    const Compilation *compilation;
    GPtrArray *queue; /* the longest first */
    GMutex mutex;     /* over the rest, and the remarks */
    guint started;
    guint finished;
    char *lack_of_room;
} Pool;

/* Tools run in a folder of their own with plain relative names, since the compiler's options have
 * no quoting, and it leaves dumps where it crashes. */
typedef struct {
    Pool *pool;
    PlannedImage *image;
    char *folder;
    /* The compiler's output goes to memory. The compiler checks no write, so on a full disk it
     * would leave holes. */
    int memory_file;
} Job;

gboolean compile_check_tools(GError **error)
{
    static const char *const tools[] = {"as", "ld"};
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *path = g_find_program_in_path(tools[i]);
        if (!path)
            return fail(error, "warm needs `%s`; on Debian, install binutils", tools[i]);
    }
    return TRUE;
}

char *compile_image_path(const WarmFolder *folder, const PlannedImage *image)
{
    return g_strconcat(folder->images, "/", assembly_identity(image->assembly)->mvid,
                       WARM_IMAGE_SUFFIX, NULL);
}

static void prepare_tool(void *job)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    fcntl(((const Job *)job)->memory_file, F_SETFD, 0);
}

/* Finds the line of a tool's message that says that the disk is full, or NULL. */
static const char *find_lack_of_room(const char *message)
{
    static const int causes[] = {ENOSPC, EDQUOT, EFBIG};
    const char *found = NULL;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(causes); i++)
        found = strstr(message, g_strerror(causes[i]));
    while (found && found > message && found[-1] != '\n')
        found--;
    return found;
}

static gboolean run_tool(const Job *job, const char *title, char **command, GError **error)
{
    g_auto(GStrv) environment = program_environment(job->pool->compilation->folder->images);
    environment = g_environ_setenv(environment, "TMPDIR", job->folder, TRUE);
    environment = g_environ_setenv(environment, "MONO_DEBUG", "no-gdb-backtrace", FALSE);
    environment = g_environ_setenv(environment, "LANGUAGE", "C", TRUE);
    environment =
        g_environ_setenv(environment, WARM_COMPILED_VARIABLE, job->image->result.path, TRUE);
    g_auto(ToolResult) run = {0};
    g_autoptr(GError) cause = NULL;
    ToolCall call = {.command = command,
                     .environment = environment,
                     .folder = job->folder,
                     .prepare = prepare_tool,
                     .prepare_data = (void *)job};
    if (!tool_call(call, &run, error))
        return FALSE;
    if (tool_check(&run, &cause))
        return TRUE;
    const char *complaint = g_strstrip(run.errors);
    const char *line = find_lack_of_room(complaint);
    line = line ? line : *complaint ? complaint : cause->message;
    return fail(error, "%s failed: %.*s", title, (int)MIN(strcspn(line, "\n"), 300), line);
}

static gboolean affects_code(const char *option)
{
    return g_regex_match_simple("^(--debug(=|$)|-O=|--optimize=|--gc=|--runtime=|--ffast-math)",
                                option, 0, 0);
}

/* Corlib runs precompiled anyway, so to behave as before it must be compiled as it was. */
static gboolean imitates_jit(const Job *job)
{
    const Program *program = job->pool->compilation->program;
    return !g_str_equal(job->image->result.path, program->corlib) ||
           program_installed_image_size(program, program->corlib) == 0;
}

static gboolean run_compiler(const Job *job, gboolean spans, GError **error)
{
    const Program *program = job->pool->compilation->program;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, program->mono);
    gboolean keeps_lines = FALSE;
    for (char **option = program->options; *option; option++) {
        if (affects_code(*option)) {
            g_strv_builder_add(words, *option);
            keeps_lines |= g_str_has_prefix(*option, "--debug");
        }
    }
    g_autofree char *module = g_strconcat(WARM_OPTION ":", spans ? WARM_TASK_SPAN "," : "",
                                          imitates_jit(job) ? WARM_TASK_NOTES : "", NULL);
    g_strv_builder_add(words, module);
    /* A direct call would skip the callee's gate, and its class's static constructor. */
    g_autofree char *request = g_strconcat(
        "--aot=static,asmonly,outfile=compiled.s,profile=profile", keeps_lines ? "" : ",nodebug",
        job->image->result.is_whole ? "" : ",profile-only",
        imitates_jit(job) ? ",no-direct-calls" : "", NULL);
    g_strv_builder_add_many(words, request, job->image->result.path, NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    return run_tool(job, "Mono's compiler", command, error);
}

static void warn(const Job *job, const char *what)
{
    g_mutex_lock(&job->pool->mutex);
    profile_remark(job->pool->compilation->remarks, REMARK_WARNING, TOPIC_ALL, "%s: %s",
                   job->image->result.name, what);
    g_mutex_unlock(&job->pool->mutex);
}

static gboolean lost_spanning_instances(const PlannedImage *image)
{
    GHashTableIter keys;
    g_hash_table_iter_init(&keys, image->spanning);
    for (void *key; g_hash_table_iter_next(&keys, &key, NULL);) {
        if (g_hash_table_contains(image->compiled, key))
            return FALSE;
    }
    return g_hash_table_size(image->spanning) > 0;
}

static gboolean read_notes(const Job *job, Notes *notes, GError **error)
{
    g_autofree char *path = g_build_filename(job->folder, WARM_TASK_NOTES, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_file_get_contents(path, &bytes, &size, NULL);
    if (!notes_parse(notes, bytes, size, error))
        return FALSE;
    for (guint i = 0; i < notes->paths->len; i++) {
        const char *needed = notes->paths->pdata[i];
        if (g_path_is_absolute(needed) && !strchr(needed, '\n'))
            g_ptr_array_add(job->image->needed, g_strdup(needed));
    }
    return TRUE;
}

static gboolean make_image(const Job *job, GError **error)
{
    const Compilation *compilation = job->pool->compilation;
    PlannedImage *image = job->image;
    g_autofree char *profile = g_build_filename(job->folder, "profile", NULL);
    g_autofree char *compiled = g_build_filename(job->folder, "compiled.s", NULL);
    g_autofree char *ordered = g_build_filename(job->folder, "ordered.s", NULL);
    g_autofree char *linked = compile_image_path(compilation->folder, image);
    g_autofree char *in_memory = g_strdup_printf("/proc/self/fd/%d", job->memory_file);
    if (job->memory_file < 0 || g_mkdir(job->folder, 0777) != 0 ||
        symlink(in_memory, compiled) != 0)
        return fail_errno(error, job->folder);
    if (!aot_file_write(&image->profile, image->result.name, profile, error) ||
        (!run_compiler(job, TRUE, NULL) && !run_compiler(job, FALSE, error)))
        return FALSE;
    g_auto(Notes) notes = {0};
    image->is_gated = imitates_jit(job);
    if (image->is_gated && !read_notes(job, &notes, error))
        return FALSE;
    g_autoptr(Layout) layout = layout_read(compiled, image->is_gated ? &notes : NULL, image, error);
    if (!layout)
        return FALSE;
    if (lost_spanning_instances(image))
        warn(job, "this Mono's compiler could not be made to see other assemblies, so generic "
                  "instances that span them are left to the JIT");
    if (compilation->orders && !layout_order(layout))
        warn(job, "this Mono's compiler writes code in a form that cannot be ordered, so it is "
                  "left as it is");
    char *assemble[] = {"as", "-o", "image.o", "ordered.s", NULL};
    char *link[] = {"ld",         "-shared", "-Bsymbolic", "-z",      "noexecstack",
                    "--build-id", "-o",      linked,       "image.o", NULL};
    GStatBuf status;
    if (!layout_write(layout, ordered, error) || !run_tool(job, "the assembler", assemble, error) ||
        !run_tool(job, "the linker", link, error) ||
        !layout_count_pages(layout, linked, &image->result, error))
        return FALSE;
    image->result.bytes = g_stat(linked, &status) == 0 ? status.st_size : 0;
    return TRUE;
}

static void *work(void *data)
{
    Pool *pool = data;
    const Compilation *compilation = pool->compilation;
    for (guint index; (index = (guint)g_atomic_int_add(&pool->started, 1)) < pool->queue->len;) {
        g_autofree char *folder = g_strdup_printf("%s/%u", compilation->folder->draft, index);
        Job job = {
            .pool = pool,
            .image = pool->queue->pdata[index],
            .folder = folder,
            .memory_file = memfd_create("compiled.s", MFD_CLOEXEC),
        };
        g_autoptr(GError) cause = NULL;
        if (!make_image(&job, &cause))
            job.image->result.failure = g_strdup(cause->message);
        folder_remove(folder);
        if (job.memory_file >= 0)
            close(job.memory_file);
        g_mutex_lock(&pool->mutex);
        if (cause && !pool->lack_of_room && find_lack_of_room(cause->message))
            pool->lack_of_room = g_strdup(cause->message);
        compilation->tell(
            "[%u/%u] %s: %s", ++pool->finished, pool->queue->len, job.image->result.name,
            cause ? cause->message : phrase_counted(job.image->result.methods, "method").text);
        g_mutex_unlock(&pool->mutex);
    }
    return NULL;
}

/* Even when only what was used is asked for, the compiler loads every method. */
static guint64 effort_of(const PlannedImage *image)
{
    return (guint64)assembly_method_count(image->assembly) * (image->result.is_whole ? 5 : 1);
}

static int compare_efforts(const void *a, const void *b)
{
    guint64 left = effort_of(*(PlannedImage *const *)a);
    guint64 right = effort_of(*(PlannedImage *const *)b);
    return (left < right) - (left > right);
}

gboolean compile_images(const Compilation *compilation, GPtrArray *images, GError **error)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_extend(queue, images, NULL, NULL);
    g_ptr_array_sort(queue, compare_efforts);
    Pool pool = {compilation, queue};
    /* A GThreadPool would not do, since its idle threads would later take the signals that child.h
     * waits for. */
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 0; i < MIN(compilation->jobs, queue->len); i++)
        g_ptr_array_add(threads, g_thread_new("compile", work, &pool));
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_mutex_clear(&pool.mutex);
    g_autofree char *lack_of_room = pool.lack_of_room;
    return !lack_of_room || fail(error, "%s", lack_of_room);
}
