/* jitwick export: writes recordings in another format. */
#include "analyze/first_use.h"
#include "cli/command.h"
#include "format/aot_tokens.h"
#include "model/error.h"
#include "model/phrase.h"
#include "read/aot_file.h"
#include "read/trace.h"
#include "write/aot_listing.h"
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
    {"output", 'o', OPTION_VALUE, offsetof(Arguments, output), "FILE",
     "the file to write, or the folder for token files"},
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

static gboolean copy_trace(const char *input, Profile *profile, const char *path, GError **error)
{
    TraceWriter *writer = trace_writer_new(path, 1, error);
    if (!writer)
        return FALSE;
    gboolean done = trace_copy_chunks(input, profile, add_chunk, writer, error) &&
                    trace_writer_finish(writer, error);
    trace_writer_free(writer);
    /* The copy would look whole. */
    if (done && profile->losses)
        return fail(error, "%s; a damaged trace is not copied",
                    g_array_index(profile->remarks, Remark, 0).text);
    return done;
}

static gboolean write_trace(char **inputs, Profile *profile, const char *path, GError **error)
{
    if (inputs[1])
        return fail_usage(error, "--to jwk takes one trace");
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s: not a regular file", path);
    /* Written beside it first, so that a failure leaves the old file, which may be the input. */
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, path);
    close(fd);
    if (copy_trace(inputs[0], profile, draft, error) &&
        (g_rename(draft, path) == 0 || fail_errno(error, path)))
        return TRUE;
    g_unlink(draft);
    return FALSE;
}

/* Of const MethodIdentity *, in order of first use. */
static GPtrArray *read_used_methods(char **inputs, Profile *profile, GError **error)
{
    GPtrArray *methods = g_ptr_array_new();
    for (char **input = inputs; *input; input++) {
        g_autoptr(FirstUse) uses = first_use_new();
        if (!input_read(*input, profile, first_use_sink(uses), (Progress){0}, error)) {
            g_ptr_array_unref(methods);
            return NULL;
        }
        g_ptr_array_extend_and_steal(methods, first_use_methods(uses));
    }
    say_warnings(&(Report){.profile = profile, .topic = EVENT_JIT});
    if (methods->len == 0) {
        fail(error, "%s: it has no compiled methods; record with `-e jit`", inputs[0]);
        g_clear_pointer(&methods, g_ptr_array_unref);
    }
    return methods;
}

static gboolean write_aot_profile(char **inputs, Profile *profile, const char *path, GError **error)
{
    g_autoptr(GPtrArray) methods = read_used_methods(inputs, profile, error);
    g_auto(AotProfile) out = {0};
    size_t verdicts[AOT_VERDICT_COUNT] = {0};
    for (guint i = 0; methods && i < methods->len; i++)
        verdicts[aot_profile_add_method(&out, methods->pdata[i])]++;
    if (!methods || !aot_file_write(&out, path, error))
        return FALSE;
    char omissions[256];
    aot_describe_omissions(verdicts, omissions, sizeof omissions);
    say("wrote %s to %s%s", phrase_counted((gint64)out.counts[AOT_METHOD], "method").text, path,
        omissions);
    return TRUE;
}

static void announce_tokens(const char *path)
{
    say("Creating output file: %s", path);
}

static gboolean write_aot_tokens(char **inputs, Profile *profile, const char *path, GError **error)
{
    g_autoptr(GPtrArray) methods = read_used_methods(inputs, profile, error);
    AotTokens tokens = {0};
    for (guint i = 0; methods && i < methods->len; i++)
        aot_tokens_add(&tokens, methods->pdata[i]);
    gboolean done =
        methods && (aot_tokens_write(&tokens, path, announce_tokens) || fail_errno(error, path));
    aot_tokens_clear(&tokens);
    return done;
}

static const ExportFormat formats[] = {
    {"aotprofile",
     "the methods that were compiled or loaded, for mono --aot=profile=", write_aot_profile},
    {"aot-tokens", "the same as a token file for each assembly, in the folder OUT",
     write_aot_tokens},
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
    g_autoptr(Profile) profile = profile_new();
    if (chosen >= 0)
        formats[chosen].write(inputs, profile, arguments->output, error);
    return 0;
}

const Command export_command = {
    .name = "export",
    .operands = "FILE... --to FORMAT -o OUT",
    .help = "write a recording in another format",
    .options = options,
    .arguments_size = sizeof(Arguments),
    .add_help = add_help,
    .run = run,
};
