/* jitwick export: writes recordings in another format. */
#include "analyze/method_totals.h"
#include "cli/query.h"
#include "cli/viewer_export.h"
#include "format/aot_tokens.h"
#include "model/error.h"
#include "model/phrase.h"
#include "read/assembly_match.h"
#include "read/trace.h"
#include "warm/sources.h"
#include "write/aot_file.h"
#include "write/baseline_profile.h"
#include "write/counts_json.h"
#include "write/draft.h"
#include "write/folded.h"
#include "write/methods_txt.h"
#include "write/plain.h"
#include "write/pprof.h"
#include "write/speedscope.h"
#include "write/trace_writer.h"

#include <unistd.h>

typedef struct {
    char *format;
    char *output;
    char **assemblies;
    char *startup;
    char *hot;
    ViewerArguments viewer;
} Arguments;

static const Option options[] = {
    {"to", 0, OPTION_VALUE, offsetof(Arguments, format), "FORMAT", "the format to write"},
    {"output", 'o', OPTION_VALUE, offsetof(Arguments, output), "FILE",
     "the file to write, or the folder for token files"},
    VIEWER_OPTIONS(offsetof(Arguments, viewer)),
    {"assemblies", 0, OPTION_LIST, offsetof(Arguments, assemblies), "DIR",
     "where the assemblies are, to read token files or make them of a profile"},
    {"startup", 0, OPTION_VALUE, offsetof(Arguments, startup), "TIME",
     "for baseline-prof: how long start-up took (default: until `ctl PID mark`)"},
    {"hot", 0, OPTION_VALUE, offsetof(Arguments, hot), "CALLS",
     "for baseline-prof: the calls that make a method hot (default: 100)"},
    {0},
};

enum {
    USUAL_HOT_CALLS = 100
};

typedef struct {
    char **inputs;
    const char *path;
    Sources sources;
    gint64 startup_ns; /* 0 if not given */
    guint hot_calls;
    const ViewerArguments *viewer;
} Export;

typedef struct {
    const char *name;
    const char *help;
    gboolean (*write)(const Export *export, GError **error);
    enum {
        TAKES_ASSEMBLIES = 1 << 0,
        TAKES_STARTUP = 1 << 1,
        MAY_REPLACE_INPUT = 1 << 2,
        TAKES_VIEW = 1 << 3, /* and the options that choose a part of the run */
        TAKES_STACK_OPTIONS = 1 << 4,
        TAKES_LABELS = 1 << 5,
        NEEDS_PATH = 1 << 6, /* it is no stream */
    } traits;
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

static gboolean write_trace(const Export *export, GError **error)
{
    if (export->inputs[1])
        return fail_usage(error, "--to jwk takes one trace");
    g_auto(Draft) draft = {0};
    return draft_open(&draft, export->path, error) &&
           copy_trace(export->inputs[0], export->sources.profile, draft.draft_path, error) &&
           draft_commit(&draft, error);
}

static gboolean write_aot_profile(const Export *export, GError **error)
{
    g_autoptr(GPtrArray) methods = sources_read_methods(&export->sources, export->inputs, error);
    if (!methods)
        return FALSE;
    g_auto(AotProfile) out = {0};
    g_autofree char *omissions = aot_identities_to_profile(methods, &out);
    if (!aot_file_write(&out, NULL, export->path, error))
        return FALSE;
    say_profile_warnings(export->sources.profile, EVENT_JIT);
    say("wrote %s to %s%s", phrase_counted((gint64)out.counts[AOT_METHOD], "method").text,
        export->path, omissions);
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

static gboolean write_aot_tokens(const Export *export, GError **error)
{
    g_autoptr(GPtrArray) methods = sources_read_methods(&export->sources, export->inputs, error);
    if (!methods)
        return FALSE;
    AotTokens tokens = {0};
    guint unresolved = 0;
    for (guint i = 0; i < methods->len; i++) {
        const MethodIdentity *method = methods->pdata[i];
        if (method->token)
            aot_tokens_add(&tokens, method);
        else if (aot_judge_method(method) == AOT_HELD)
            unresolved += !add_by_name(&tokens, method, &export->sources);
    }
    say_profile_warnings(export->sources.profile, EVENT_JIT);
    gboolean done =
        (tokens.images || fail(error, "%s: no method has a token; a profile needs --assemblies",
                               export->inputs[0])) &&
        (aot_tokens_write(&tokens, export->path, announce_tokens) ||
         fail_errno(error, export->path));
    if (done && unresolved)
        say("warning: left out %s that --assemblies does not have",
            phrase_counted(unresolved, "method").text);
    aot_tokens_clear(&tokens);
    return done;
}

static gboolean write_methods_txt(const Export *export, GError **error)
{
    g_auto(MethodsTxt) log;
    methods_txt_start(&log, export->sources.profile);
    if (!query_read_files(export->inputs, export->sources.profile, &log.sink, error))
        return FALSE;
    g_autoptr(GString) text = methods_txt_finish(&log);
    say_profile_warnings(export->sources.profile, EVENT_JIT);
    return text->len ? write_file(export->path, text->str, text->len, error)
                     : fail(error, "%s: it has no timed compiles; record a trace with `-e jit`",
                            export->inputs[0]);
}

static gboolean read_totals(const Export *export, MethodTotals *totals, GError **error)
{
    Profile *profile = export->sources.profile;
    method_totals_start(totals, profile, export->startup_ns);
    if (!query_read_files(export->inputs, profile, &totals->sink, error))
        return FALSE;
    say_profile_warnings(profile, TOPIC_CALLS);
    return (profile->events & TOPIC_CALLS) ||
           fail(error, "%s: it has no counts; record a trace with `-e counts`", export->inputs[0]);
}

static gboolean write_counts_json(const Export *export, GError **error)
{
    g_auto(MethodTotals) totals;
    if (!read_totals(export, &totals, error))
        return FALSE;
    g_autoptr(GString) text = counts_json_make(export->sources.profile->symbols, totals.methods);
    return write_file(export->path, text->str, text->len, error);
}

static gboolean write_baseline_profile(const Export *export, GError **error)
{
    g_auto(MethodTotals) totals;
    if (!read_totals(export, &totals, error))
        return FALSE;
    g_auto(BaselineProfile) profile =
        baseline_profile_make(export->sources.profile->symbols, totals.methods, export->hot_calls);
    if (profile.rules == 0)
        return fail(error, "%s: it has no calls of Java methods", export->inputs[0]);
    if (export->startup_ns && totals.has_unplaced)
        return fail(error,
                    "--startup needs the times in a trace of Java, and counts in JSON have none");
    if (!write_file(export->path, profile.text->str, profile.text->len, error))
        return FALSE;
    if (totals.has_unplaced)
        say("warning: the end of start-up is not known, so all calls are taken to be in it; see "
            "--startup and `jitwick ctl PID mark`");
    if (profile.unwritable)
        say("warning: left out %s that no rule can name",
            phrase_counted(profile.unwritable, "method").text);
    say("wrote %s, %s of them hot, to %s", phrase_counted(profile.rules, "method").text,
        phrase_count(profile.hot).text, export->path);
    return TRUE;
}

static gboolean write_stacks(const Export *export, StacksWriter write, GError **error)
{
    return viewer_export_stacks(export->viewer, export->inputs, export->path, write, error);
}

static gboolean write_pprof(const Export *export, GError **error)
{
    if (g_str_equal(export->path, "-") && isatty(STDOUT_FILENO))
        return fail_usage(error, "pprof is binary, and is not written to a terminal");
    return write_stacks(export, pprof_write, error);
}

static gboolean write_speedscope(const Export *export, GError **error)
{
    return write_stacks(export, speedscope_write, error);
}

static gboolean write_folded(const Export *export, GError **error)
{
    return write_stacks(export, folded_write, error);
}

static gboolean write_chrome(const Export *export, GError **error)
{
    return viewer_export_timeline(export->viewer, export->inputs, export->path, error);
}

static const ExportFormat formats[] = {
    {"pprof", "stacks, for go tool pprof, Pyroscope and Parca", write_pprof,
     TAKES_VIEW | TAKES_STACK_OPTIONS | TAKES_LABELS},
    {"speedscope", "stacks, for speedscope", write_speedscope, TAKES_VIEW | TAKES_STACK_OPTIONS},
    {"folded", "stacks, one to a line, for flame graph scripts", write_folded,
     TAKES_VIEW | TAKES_STACK_OPTIONS},
    {"chrome", "a timeline of trace events, for Chrome's DevTools", write_chrome, TAKES_VIEW},
    {"counts-json", "call counts, as the JSON of Android's simple-profile agent",
     write_counts_json},
    {"baseline-prof", "Java's call counts, as a baseline profile for Android",
     write_baseline_profile, TAKES_STARTUP},
    {"methods-txt", "the compiles, as the log of .NET for Android that jit-times reads",
     write_methods_txt},
    {"aotprofile", "the methods that were compiled or loaded, for mono --aot=profile=",
     write_aot_profile, TAKES_ASSEMBLIES},
    {"aot-tokens", "the same as a token file for each assembly, in the folder OUT",
     write_aot_tokens, TAKES_ASSEMBLIES | NEEDS_PATH},
    {"jwk", "one compressed trace, with any spools that were left beside it", write_trace,
     MAY_REPLACE_INPUT | NEEDS_PATH},
};

static void add_help(GString *help)
{
    g_string_append(help, "\nFormats:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(help, "  %-14s %s\n", formats[i].name, formats[i].help);
    viewer_export_add_help(help);
}

static gboolean check_options(const Arguments *arguments, const ExportFormat *format,
                              GError **error)
{
    const ViewerArguments *viewer = &arguments->viewer;
    const struct {
        gboolean is_given;
        unsigned trait;
        const char *name;
    } uses[] = {
        {arguments->assemblies != NULL, TAKES_ASSEMBLIES, "--assemblies"},
        {arguments->startup || arguments->hot, TAKES_STARTUP, "--startup or --hot"},
        {viewer->view != NULL, TAKES_VIEW, "--view"},
        {viewer->threads || viewer->processes, TAKES_VIEW, "--thread or --process"},
        {viewer->from || viewer->until, TAKES_VIEW, "--from or --until"},
        {viewer->by_thread, TAKES_STACK_OPTIONS, "--by-thread"},
        {viewer->waiting, TAKES_STACK_OPTIONS, "--waiting"},
        {viewer->raw_times, TAKES_STACK_OPTIONS, "--raw-times"},
        {viewer->labels != NULL, TAKES_LABELS, "--label"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        if (uses[i].is_given && !(format->traits & uses[i].trait))
            return fail_usage(error, "--to %s has no use for %s", format->name, uses[i].name);
    }
    if ((format->traits & NEEDS_PATH) && g_str_equal(arguments->output, "-"))
        return fail_usage(error, "--to %s cannot be written to standard output; give -o a path",
                          format->name);
    return TRUE;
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
    const ExportFormat *format = &formats[chosen];
    if (!check_options(arguments, format, error))
        return 0;
    Export export = {inputs, arguments->output, .hot_calls = USUAL_HOT_CALLS,
                     .viewer = &arguments->viewer};
    if ((!arguments->hot || parse_number("--hot", arguments->hot, 1, &export.hot_calls, error)) &&
        parse_duration("--startup", arguments->startup, &export.startup_ns, error) &&
        ((format->traits & MAY_REPLACE_INPUT) ||
         check_output_spares_inputs(export.path, inputs, error)) &&
        sources_init(&export.sources, arguments->assemblies, error))
        format->write(&export, error);
    sources_clear(&export.sources);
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
