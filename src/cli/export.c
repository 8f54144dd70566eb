/* jitwick export: writes recordings in another format. */
#include "base/error.h"
#include "cli/conversions.h"
#include "cli/output_check.h"
#include "cli/viewer_export.h"
#include "write/export/folded.h"
#include "write/export/pprof.h"
#include "write/export/speedscope.h"

#include <unistd.h>

typedef struct {
    char *format;
    char *output;
    gboolean forces;
    char **assemblies;
    char *startup;
    char *hot;
    ViewerArguments viewer;
} Arguments;

static const Option options[] = {
    {"to", 0, OPTION_VALUE, offsetof(Arguments, format), "FORMAT", "the format to write"},
    {"output", 'o', OPTION_VALUE, offsetof(Arguments, output), "FILE",
     "the file to write, or the folder for token files"},
    FORCE_OPTION(offsetof(Arguments, forces)),
    VIEWER_OPTIONS(offsetof(Arguments, viewer)),
    {"assemblies", 0, OPTION_LIST, offsetof(Arguments, assemblies), "DIR",
     "where the assemblies are, to read token files or make them of a profile"},
    {"startup", 0, OPTION_VALUE, offsetof(Arguments, startup), "TIME",
     "for baseline-prof: how long start-up took (default: until `ctl PID mark`)"},
    {"hot", 0, OPTION_VALUE, offsetof(Arguments, hot), "CALLS",
     "for baseline-prof: the calls that make a method hot after start-up (default: 100)"},
    {0},
};

enum {
    USUAL_HOT_CALLS = 100
};

typedef struct {
    const char *name;
    const char *help;
    gboolean (*write)(const Export *export, GError **error);
    FileKind kind;
    enum {
        TAKES_ASSEMBLIES = 1 << 0,
        TAKES_STARTUP = 1 << 1,
        TAKES_VIEW = 1 << 2, /* and the options that choose a part of the run */
        TAKES_STACK_OPTIONS = 1 << 3,
        TAKES_LABELS = 1 << 4,
        NEEDS_PATH = 1 << 5, /* it is no stream */
    } traits;
} ExportFormat;

static gboolean write_stacks(const Export *export, StacksWriter write, GError **error)
{
    return viewer_export_stacks(export->viewer, export->inputs, export->path, write,
                                write == folded_write, error);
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
    {"pprof", "stacks, for go tool pprof, Pyroscope and Parca", write_pprof, FILE_PPROF,
     TAKES_VIEW | TAKES_STACK_OPTIONS | TAKES_LABELS},
    {"speedscope", "stacks, for speedscope", write_speedscope, FILE_SPEEDSCOPE,
     TAKES_VIEW | TAKES_STACK_OPTIONS},
    {"folded", "stacks, one to a line, for flame graph scripts", write_folded, FILE_FOLDED,
     TAKES_VIEW | TAKES_STACK_OPTIONS},
    {"chrome", "a timeline of trace events, for Chrome's DevTools", write_chrome, FILE_CHROME,
     TAKES_VIEW},
    {"counts-json", "call counts, as the JSON of Android's simple-profile agent",
     convert_to_counts_json, FILE_COUNTS_JSON},
    {"baseline-prof", "Java's call counts, as a baseline profile for Android",
     convert_to_baseline_profile, FILE_BASELINE_PROFILE, TAKES_STARTUP},
    {"methods-txt", "the compiles, as the log of .NET for Android that jit-times reads",
     convert_to_methods_txt, FILE_METHODS_TXT},
    {"aotprofile", "the methods that were compiled or loaded, for mono --aot=profile=",
     convert_to_aot_profile, FILE_AOT_PROFILE, TAKES_ASSEMBLIES},
    {"aot-tokens", "the same as a token file for each assembly, in the folder OUT",
     convert_to_aot_tokens, FILE_TOKEN_FOLDER, TAKES_ASSEMBLIES | NEEDS_PATH},
    {"jwk", "one compressed trace, with any spools that were left beside it", convert_to_trace,
     FILE_TRACE, NEEDS_PATH},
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
        {viewer->shows_arguments, TAKES_VIEW, "--show-arguments"},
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
        output_check(export.path, format->kind, arguments->forces, inputs, error) &&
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
