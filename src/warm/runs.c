#include "warm/runs.h"

#include "base/error.h"
#include "format/hash.h"
#include "warm/result.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MS_NS G_GINT64_CONSTANT(1000000)
#define SECOND_NS (1000 * MS_NS)

enum {
    SHOWN_AROUND = 60 /* bytes, on each side of a difference */
};

const char *const stream_names[STREAM_COUNT] = {[STREAM_OUT] = "stdout", [STREAM_ERR] = "stderr"};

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
        runner_warn(runner,
                    "the recorded run ended with status %d; if it stopped early, less of its start "
                    "is prepared",
                    recording->end.status);
}

static guint64 hash_of_file(int fd)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, FALSE, NULL);
    return file ? hash_bytes(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), 0)
                : 0;
}

static int create_output(const char *path, GError **error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        fail_errno(error, path);
    return fd;
}

static char *output_path(const Runner *runner, Variant variant, Stream stream)
{
    return g_strdup_printf("%s/%s.%s", runner->folder->draft,
                           variant == WARMED ? "warmed" : "installed", stream_names[stream]);
}

static gboolean run_program(const Runner *runner, Variant variant, char **command,
                            char **environment, RunResult *result, GError **error)
{
    g_autofree char *out_path = output_path(runner, variant, STREAM_OUT);
    g_autofree char *err_path = output_path(runner, variant, STREAM_ERR);
    int out = create_output(out_path, error);
    int err = out < 0 ? -1 : create_output(err_path, error);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    gboolean rereads =
        runner->input_offset >= 0 && lseek(STDIN_FILENO, runner->input_offset, SEEK_SET) >= 0;
    gboolean ran = err >= 0 && run_to_end(runner, command, environment,
                                          (int[]){rereads ? STDIN_FILENO : nothing, out, err},
                                          runner->limit_ns, result, error);
    if (ran) {
        result->output_hashes[STREAM_OUT] = hash_of_file(out);
        result->output_hashes[STREAM_ERR] = hash_of_file(err);
    }
    int opened[] = {nothing, out, err};
    for (size_t i = 0; i < G_N_ELEMENTS(opened); i++) {
        if (opened[i] >= 0)
            close(opened[i]);
    }
    return ran;
}

gboolean runner_run_silently(const Runner *runner, char **command, char **environment,
                             RunResult *result, GError **error)
{
    return run_program(runner, AS_INSTALLED, command, environment, result, error);
}

gboolean runner_time(const Runner *runner, Variant variant, RunResult *result, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *launcher = g_build_filename(runner->folder->draft, WARM_LAUNCHER, NULL);
    g_strv_builder_add(words, launcher);
    g_strv_builder_addv(words, (const char **)runner->arguments);
    g_auto(GStrv) warmed = g_strv_builder_end(words);
    return run_program(runner, variant, variant == WARMED ? warmed : runner->command, NULL, result,
                       error);
}

static char *read_output(const Runner *runner, Variant variant, Stream stream, gsize *size)
{
    g_autofree char *path = output_path(runner, variant, stream);
    char *text;
    *size = 0;
    return g_file_get_contents(path, &text, size, NULL) ? text : g_strdup("");
}

static int shown_length(const char *text)
{
    return (int)MIN(strcspn(text, "\n"), 2 * SHOWN_AROUND);
}

char *runner_describe_difference(const Runner *runner, Stream stream)
{
    gsize right_size;
    gsize wrong_size;
    g_autofree char *right = read_output(runner, AS_INSTALLED, stream, &right_size);
    g_autofree char *wrong = read_output(runner, WARMED, stream, &wrong_size);
    gsize line = 1;
    gsize start = 0;
    for (gsize at = 0; at < MIN(right_size, wrong_size) && right[at] == wrong[at]; at++) {
        line += right[at] == '\n';
        start = right[at] == '\n' ? at + 1 : start + (at - start >= SHOWN_AROUND);
    }
    return g_strdup_printf("line %zu has \"%.*s\" in place of \"%.*s\"", line,
                           shown_length(wrong + start), wrong + start, shown_length(right + start),
                           right + start);
}

char *runner_ask(const Runner *runner, char **command, int *status, GError **error)
{
    g_autofree char *path = g_build_filename(runner->folder->draft, "answer", NULL);
    RunResult result;
    char *answer = NULL;
    int output = create_output(path, error);
    if (output < 0)
        return NULL;
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    gboolean ran =
        run_to_end(runner, command, NULL, (int[]){nothing, output, output}, 0, &result, error);
    close(nothing);
    close(output);
    if (!ran)
        return NULL;
    *status = result.end.status;
    if (result.end.signal == SIGINT || result.end.signal == SIGTERM || result.end.signal == SIGHUP)
        fail(error, "interrupted, so nothing is kept");
    else
        g_file_get_contents(path, &answer, NULL, error);
    return answer;
}
