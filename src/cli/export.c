/* jitwick export: writes recordings in another format. */
#include "cli/command.h"
#include "model/error.h"
#include "read/trace.h"
#include "write/trace_writer.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
    char *format;
    char *output;
} Arguments;

static const Option options[] = {
    {"to", 0, OPTION_VALUE, offsetof(Arguments, format), "FORMAT", "the format to write"},
    {"output", 'o', OPTION_VALUE, offsetof(Arguments, output), "FILE", "the file to write"},
    {0},
};

typedef struct {
    const char *name;
    const char *help;
    gboolean (*write)(char **inputs, Profile *profile, const char *path, GError **error);
} ExportFormat;

static gboolean add_chunk(void *writer, const ChunkLabel *label,
                          const void *const lanes[CHUNK_LANES], const guint32 lengths[CHUNK_LANES],
                          GError **error)
{
    return trace_writer_add(writer, *label, lanes, lengths, error);
}

static gboolean write_trace(char **inputs, Profile *profile, const char *path, GError **error)
{
    if (inputs[1])
        return fail_usage(error, "--to jwk takes one trace");
    TraceWriter *writer = trace_writer_new(path, 1, error);
    if (!writer)
        return FALSE;
    gboolean done = trace_copy_chunks(inputs[0], profile, add_chunk, writer, error) &&
                    trace_writer_finish(writer, error);
    trace_writer_free(writer);
    /* The copy would look whole. */
    if (done && profile->losses)
        return fail(error, "%s; a damaged trace is not copied",
                    g_array_index(profile->remarks, Remark, 0).text);
    return done;
}

static const ExportFormat formats[] = {
    {"jwk", "one compressed trace, with any spools that were left beside it", write_trace},
};

static void add_help(GString *help)
{
    g_string_append(help, "\nFormats:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(help, "  %-12s %s\n", formats[i].name, formats[i].help);
}

static int run(const void *parsed, char **inputs, GError **error)
{
    const Arguments *arguments = parsed;
    if (!inputs[0] || !arguments->format || !arguments->output)
        return fail_usage(error, "export needs a file, --to and -o; see `jitwick export --help`");
    int chosen = choose_name("format", arguments->format, &formats->name, G_N_ELEMENTS(formats),
                             sizeof *formats, error);
    if (chosen < 0)
        return 0;
    if (g_file_test(arguments->output, G_FILE_TEST_EXISTS) &&
        !g_file_test(arguments->output, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s: not a regular file", arguments->output);
    /* Written beside it first, so that a failure leaves the old file, which may be the input. */
    g_autofree char *draft = g_strconcat(arguments->output, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, arguments->output);
    close(fd);
    g_autoptr(Profile) profile = profile_new();
    if (!formats[chosen].write(inputs, profile, draft, error) ||
        (g_rename(draft, arguments->output) != 0 && !fail_errno(error, arguments->output)))
        g_unlink(draft);
    return 0;
}

const Command export_command = {
    .name = "export",
    .operands = "FILE --to FORMAT -o OUT",
    .help = "write a recording in another format",
    .options = options,
    .arguments_size = sizeof(Arguments),
    .add_help = add_help,
    .run = run,
};
