#include "warm/runs.h"

#include "format/hash.h"
#include "launch/agent_options.h"
#include "launch/agents.h"
#include "launch/mono.h"
#include "model/error.h"
#include "model/warm_result.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    MS = 1000000,
    MS_FROM_TERM_TO_KILL = 5000,
};

Runner runner_make(const Program *program, const WarmFolder *folder, const Sources *sources,
                   gint64 duration_ns)
{
    return (Runner){program, folder, sources, duration_ns,
                    isatty(STDIN_FILENO) ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR)};
}

static gboolean run_to_end(char **command, char **environment, const int *streams, gint64 limit_ns,
                           RunResult *result, GError **error)
{
    Child child;
    gint64 start_ns = g_get_monotonic_time() * 1000;
    gboolean started = child_start(&child, command, environment, streams, error);
    *result = (RunResult){0};
    for (gint64 deadline_ns = limit_ns ? start_ns + limit_ns : G_MAXINT64; started;) {
        gint64 left_ms = (deadline_ns - g_get_monotonic_time() * 1000) / MS;
        if (left_ms <= 0) {
            kill(child.pid, result->was_stopped ? SIGKILL : SIGTERM);
            result->was_stopped = TRUE;
            deadline_ns += (gint64)MS_FROM_TERM_TO_KILL * MS;
        } else if (child_wait(&child, (guint)MIN(left_ms, G_MAXINT), &result->end)) {
            break;
        }
    }
    child_release(&child);
    result->wall_ns = (gint64)result->end.time_ns - start_ns;
    return started;
}

static guint64 hash_of_file(int fd)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
    return file ? hash_bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), 0)
                : 0;
}

static gboolean run_silently(const Runner *runner, char **command, char **environment,
                             RunResult *result, GError **error)
{
    g_autofree char *path = g_build_filename(runner->folder->draft, "output", NULL);
    int output = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output < 0)
        return fail_errno(error, path);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    gboolean rereads =
        runner->input_offset >= 0 && lseek(STDIN_FILENO, runner->input_offset, SEEK_SET) >= 0;
    gboolean ran =
        run_to_end(command, environment, (int[]){rereads ? STDIN_FILENO : nothing, output, nothing},
                   runner->limit_ns, result, error);
    result->output_hash = hash_of_file(output);
    close(nothing);
    close(output);
    return ran;
}

static char **full_command(const Program *program, const char *const *options)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, program->assembly);
    g_strv_builder_addv(words, (const char **)program->arguments);
    g_auto(GStrv) rest = g_strv_builder_end(words);
    return program_command(program, options, (const char **)rest);
}

/* The agent is named on the command line, so the program's children do not load it. */
static GArray *run_with_agent(const Runner *runner, const char *option, gboolean is_recording,
                              RunResult *result, GError **error)
{
    g_autofree char *trace = g_build_filename(runner->folder->draft, "run.jwk", NULL);
    g_autoptr(GString) agent = g_string_new("--profile=jitwick:jit,nocontrol");
    agent_options_add(agent, "output", trace);
    g_auto(GStrv) command =
        full_command(runner->program, (const char *[]){agent->str, option, NULL});
    g_autofree char *agents = agents_folder();
    g_auto(GStrv) environment =
        mono_add_library_path(program_environment(agents), runner->folder->images);
    unlink(trace);
    if (is_recording
            ? !run_to_end(command, environment, (int[]){STDIN_FILENO, STDERR_FILENO, STDERR_FILENO},
                          runner->duration_ns, result, error)
            : !run_silently(runner, command, environment, result, error))
        return NULL;
    /* What a trace says of how its run ended is known better here. */
    guint remarks = runner->sources->profile->remarks->len;
    GArray *uses = sources_read_uses(runner->sources, trace, error);
    g_array_set_size(runner->sources->profile->remarks, remarks);
    g_prefix_error(error, "the program, which ended with status %d, left no usable trace: ",
                   result->end.status);
    return uses;
}

GArray *runner_record(Runner *runner, RunResult *result, GError **error)
{
    /* Precompiled code calls some methods with no event, and the AOT compiler inlines less than the
     * JIT does. Without both, every method that may be needed is seen. */
    return run_with_agent(runner, "-O=-aot,-inline", TRUE, result, error);
}

GArray *runner_trace(const Runner *runner, Variant variant, RunResult *result, GError **error)
{
    return run_with_agent(runner, variant == WARMED ? WARM_OPTION ":log" : NULL, FALSE, result,
                          error);
}

gboolean runner_time(const Runner *runner, Variant variant, RunResult *result, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *launcher = g_build_filename(runner->folder->draft, WARM_LAUNCHER, NULL);
    g_strv_builder_add(words, launcher);
    g_strv_builder_addv(words, (const char **)runner->program->arguments);
    g_auto(GStrv) command = variant == WARMED
                                ? g_strv_builder_end(words)
                                : full_command(runner->program, (const char *[]){NULL});
    g_auto(GStrv) environment = g_get_environ();
    return run_silently(runner, command, environment, result, error);
}

gboolean runner_verify(const Runner *runner, GError **error)
{
    g_auto(GStrv) command =
        program_command(runner->program, (const char *[]){WARM_OPTION ":verify", NULL},
                        (const char *[]){"/dev/null", NULL});
    g_auto(GStrv) environment = program_environment(runner->folder->images);
    RunResult result;
    return run_silently(runner, command, environment, &result, error) &&
           (result.end.status == 0 ||
            fail(error, "Mono ended with status %d on loading the images", result.end.status));
}
