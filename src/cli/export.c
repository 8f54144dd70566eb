/* jitwick export: writes recordings in another format. */
#include "cli/command.h"
#include "format/aot_tokens.h"
#include "model/error.h"
#include "model/phrase.h"
#include "read/trace.h"
#include "warm/sources.h"
#include "write/aot_listing.h"
#include "write/methods_txt.h"
#include "write/plain.h"
#include "write/trace_writer.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
    char *format;
    char *output;
    char **assemblies;
} Arguments;

static const Option options[] = {
    {"to", 0, OPTION_VALUE, offsetof(Arguments, format), "FORMAT", "the format to write"},
    {"output", 'o', OPTION_VALUE, offsetof(Arguments, output), "FILE",
     "the file to write, or the folder for token files"},
    {"assemblies", 0, OPTION_LIST, offsetof(Arguments, assemblies), "DIR",
     "where the assemblies are, to read token files or make them of a profile"},
    {0},
};

typedef struct {
    const char *name;
    const char *help;
    gboolean (*write)(char **inputs, const Sources *sources, const char *path, GError **error);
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

static gboolean write_trace(char **inputs, const Sources *sources, const char *path, GError **error)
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
    if (copy_trace(inputs[0], sources->profile, draft, error) &&
        (g_rename(draft, path) == 0 || fail_errno(error, path)))
        return TRUE;
    g_unlink(draft);
    return FALSE;
}

static gboolean write_aot_profile(char **inputs, const Sources *sources, const char *path,
                                  GError **error)
{
    g_autoptr(GPtrArray) methods = sources_read_methods(sources, inputs, error);
    if (!methods)
        return FALSE;
    g_auto(AotProfile) out = {0};
    g_autofree char *omissions = aot_identities_to_profile(methods, &out);
    if (!aot_file_write(&out, NULL, path, error))
        return FALSE;
    say_profile_warnings(sources->profile, EVENT_JIT);
    say("wrote %s to %s%s", phrase_counted((gint64)out.counts[AOT_METHOD], "method").text, path,
        omissions);
    return TRUE;
}

/* A profile has names in place of tokens. Returns whether this one is in today's assembly. */
static gboolean add_by_name(AotTokens *tokens, const MethodIdentity *method, const Sources *sources)
{
    Assembly *assembly = assembly_set_find(sources->assemblies, method->type->image, NULL);
    const MethodIdentity *found =
        assembly ? assembly_method(assembly, assembly_find_method(assembly, method)) : NULL;
    if (found)
        aot_tokens_add(tokens, found);
    return found != NULL;
}

static void announce_tokens(const char *path)
{
    say("Creating output file: %s", path);
}

static gboolean write_aot_tokens(char **inputs, const Sources *sources, const char *path,
                                 GError **error)
{
    g_autoptr(GPtrArray) methods = sources_read_methods(sources, inputs, error);
    if (!methods)
        return FALSE;
    AotTokens tokens = {0};
    guint unresolved = 0;
    for (guint i = 0; i < methods->len; i++) {
        const MethodIdentity *method = methods->pdata[i];
        if (method->token)
            aot_tokens_add(&tokens, method);
        else if (aot_judge_method(method) == AOT_HELD)
            unresolved += !add_by_name(&tokens, method, sources);
    }
    say_profile_warnings(sources->profile, EVENT_JIT);
    gboolean done =
        (tokens.images ||
         fail(error, "%s: no method has a token; a profile needs --assemblies", inputs[0])) &&
        (aot_tokens_write(&tokens, path, announce_tokens) || fail_errno(error, path));
    if (done && unresolved)
        say("warning: left out %s that --assemblies does not have",
            phrase_counted(unresolved, "method").text);
    aot_tokens_clear(&tokens);
    return done;
}

static gboolean write_methods_txt(char **inputs, const Sources *sources, const char *path,
                                  GError **error)
{
    g_auto(MethodsTxt) log;
    methods_txt_start(&log, sources->profile);
    for (char **input = inputs; *input; input++) {
        if (!input_read(*input, sources->profile, &log.sink, (Progress){0}, error))
            return FALSE;
    }
    g_autoptr(GString) text = methods_txt_finish(&log);
    say_profile_warnings(sources->profile, EVENT_JIT);
    return text->len ? write_file(path, text->str, text->len, error)
                     : fail(error, "%s: it has no timed compiles; record a trace with `-e jit`",
                            inputs[0]);
}

static const ExportFormat formats[] = {
    {"methods-txt", "the compiles, as the log of .NET for Android that jit-times reads",
     write_methods_txt},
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
    if (chosen >= 0 && arguments->assemblies && !g_str_has_prefix(formats[chosen].name, "aot"))
        return fail_usage(error, "--to %s has no use for --assemblies", formats[chosen].name);
    if (chosen >= 0 && formats[chosen].write != write_trace &&
        !check_output_spares_inputs(arguments->output, inputs, error))
        return 0;
    g_auto(Sources) sources = {0};
    if (chosen >= 0 && sources_init(&sources, arguments->assemblies, error))
        formats[chosen].write(inputs, &sources, arguments->output, error);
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
