#include "warm/runs.h"

#include "format/hash.h"
#include "model/error.h"
#include "model/warm_result.h"

#include <fcntl.h>
#include <unistd.h>

#define MS_NS G_GINT64_CONSTANT(1000000)
#define SECOND_NS (1000 * MS_NS)

void runner_init(Runner *runner)
{
    runner->input_offset = isatty(STDIN_FILENO) ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR);
}

static gboolean run_to_end(const Runner *runner, char **command, char **environment,
                           const int *streams, gint64 limit_ns, RunResult *result, GError **error)
{
    Child child;
    gint64 start_ns = g_get_monotonic_time() * 1000;
    gboolean started =
        child_start(&child, command, environment ? environment : environ, streams, error);
    *result = (RunResult){0};
    for (gint64 deadline_ns = limit_ns ? start_ns + limit_ns : G_MAXINT64; started;) {
        gint64 left_ms = (deadline_ns - g_get_monotonic_time() * 1000) / MS_NS;
        if (left_ms <= 0) {
            kill(child.pid, result->was_stopped ? SIGKILL : SIGTERM);
            result->was_stopped = TRUE;
            deadline_ns += runner->grace_ms * MS_NS;
        } else if (child_wait(&child, (guint)MIN(left_ms, G_MAXINT), &result->end)) {
            break;
        }
    }
    child_release(&child);
    result->wall_ns = (gint64)result->end.time_ns - start_ns;
    int signal = result->end.status - 128;
    if (runner->exits_on_signals && (signal == SIGINT || signal == SIGTERM || signal == SIGHUP))
        result->end.signal = signal;
    return started;
}

gboolean runner_record(Runner *runner, char **command, char **environment, RunResult *result,
                       GError **error)
{
    gboolean ran = run_to_end(runner, command, environment,
                              (int[]){STDIN_FILENO, STDERR_FILENO, STDERR_FILENO},
                              runner->duration_ns, result, error);
    runner->limit_ns = 10 * result->wall_ns + 10 * SECOND_NS;
    return ran;
}

void runner_warn_of_failure(const Runner *runner, const RunResult *recording)
{
    if (recording->end.status != 0 && !recording->was_stopped && recording->end.signal != SIGINT)
        runner_warn(
            runner,
            "the recorded run ended with status %d; if it failed early, so does the profile",
            recording->end.status);
}

static guint64 hash_of_file(int fd)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
    return file ? hash_bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), 0)
                : 0;
}

/* The run's stdout goes to the file at `path`; so does the stderr of one that is not the program.
 */
static gboolean run_into(const Runner *runner, const char *path, gboolean is_program,
                         char **command, char **environment, RunResult *result, GError **error)
{
    int output = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output < 0)
        return fail_errno(error, path);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    gboolean rereads = is_program && runner->input_offset >= 0 &&
                       lseek(STDIN_FILENO, runner->input_offset, SEEK_SET) >= 0;
    int streams[] = {rereads ? STDIN_FILENO : nothing, output, is_program ? nothing : output};
    gboolean ran = run_to_end(runner, command, environment, streams,
                              is_program ? runner->limit_ns : 0, result, error);
    result->output_hash = hash_of_file(output);
    close(nothing);
    close(output);
    return ran;
}

gboolean runner_run_silently(const Runner *runner, char **command, char **environment,
                             RunResult *result, GError **error)
{
    g_autofree char *path = g_build_filename(runner->folder->draft, "output", NULL);
    return run_into(runner, path, TRUE, command, environment, result, error);
}

gboolean runner_time(const Runner *runner, Variant variant, RunResult *result, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *launcher = g_build_filename(runner->folder->draft, WARM_LAUNCHER, NULL);
    g_strv_builder_add(words, launcher);
    g_strv_builder_addv(words, (const char **)runner->arguments);
    g_auto(GStrv) warmed = g_strv_builder_end(words);
    return runner_run_silently(runner, variant == WARMED ? warmed : runner->command, NULL, result,
                               error);
}

char *runner_ask(const Runner *runner, char **command, int *status, GError **error)
{
    g_autofree char *path = g_build_filename(runner->folder->draft, "answer", NULL);
    RunResult result;
    char *answer = NULL;
    if (!run_into(runner, path, FALSE, command, NULL, &result, error))
        return NULL;
    *status = result.end.status;
    if (result.end.signal == SIGINT || result.end.signal == SIGTERM || result.end.signal == SIGHUP)
        fail(error, "interrupted, so nothing is kept");
    else
        g_file_get_contents(path, &answer, NULL, error);
    return answer;
}
