#include "read/input.h"

#include "model/error.h"
#include "read/aot_file.h"
#include "read/token_file.h"
#include "read/trace.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *description;
    gboolean (*recognises)(const guint8 *head, size_t size);
    gboolean (*read)(const Input *input, GError **error);
} InputFormat;

static gboolean refuse_method_list(const Input *input, GError **error)
{
    return fail(error, "%s: it lists methods, and is no recording; `jitwick aot show` reads it",
                input->name);
}

static const InputFormat formats[] = {
    {"jitwick traces", trace_recognises, trace_read},
    {"AOT profiles", aot_file_recognises, refuse_method_list},
    {"token files", token_file_recognises, refuse_method_list},
};

enum {
    HEAD_SIZE = 4096
};

static gboolean copy_to_end(int from, int to, const char *name, GError **error)
{
    char block[1 << 16];
    guint64 offset = 0;
    for (ssize_t size; (size = read(from, block, sizeof block)) != 0; offset += (guint64)size) {
        if (size < 0)
            return fail_errno(error, name);
        if (!trace_file_write(to, block, (size_t)size, offset))
            return fail_errno(error, g_get_tmp_dir());
    }
    return TRUE;
}

/* Readers seek, so a pipe goes to a nameless temporary file first. */
static int save_pipe(int pipe, const char *name, GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("jitwick-XXXXXX", &path, error);
    if (fd < 0)
        return -1;
    g_unlink(path);
    if (copy_to_end(pipe, fd, name, error))
        return fd;
    close(fd);
    return -1;
}

gboolean input_read_opened(const Input *input, GError **error)
{
    guint8 head[HEAD_SIZE];
    ssize_t size = pread(input->fd, head, sizeof head, 0);
    if (size < 0)
        return fail_errno(error, input->name);
    if (size == 0)
        return fail(error, "%s: the file is empty", input->name);
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (formats[i].recognises(head, (size_t)size))
            return formats[i].read(input, error);
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i].description);
    }
    return fail(error, "%s: not a kind of file that jitwick reads (%s)", input->name, known->str);
}

gboolean input_open(const char *path, Input *input, GError **error)
{
    gboolean is_stdin = g_str_equal(path, "-");
    input->name = is_stdin ? "standard input" : path;
    input->path = is_stdin ? NULL : path;
    input->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return fail_errno(error, input->name);
    if (!S_ISREG(status.st_mode)) {
        int pipe = input->fd;
        input->fd = save_pipe(pipe, input->name, error);
        input->path = NULL;
        close(pipe);
    }
    return input->fd >= 0;
}

gboolean input_read(const char *path, Profile *profile, const EventSink *sink, Progress progress,
                    GError **error)
{
    Input input = {.profile = profile, .sink = sink, .progress = progress};
    if (!input_open(path, &input, error))
        return FALSE;
    gboolean done = input_read_opened(&input, error);
    close(input.fd);
    return done;
}

void input_progress(const Input *input, guint64 done, guint64 total)
{
    if (input->progress.update && total > 0)
        input->progress.update(input->progress.state, (double)done / (double)total);
}
