/* jitwick warm: makes a folder that starts a program faster. */
#include "base/error.h"
#include "cli/command.h"
#include "record/child.h"
#include "runtime/runtime.h"
#include "warm/report.h"

#include <unistd.h>

enum {
    USUAL_RUNS = 7,
    MOST_RUNS = 10000,
};

typedef struct {
    char *folder;
    gboolean forces;
    char **profiles;
    char **assemblies;
    char *duration;
    char *scope;
    gboolean keeps_order;
    char *jobs;
    gboolean measures;
    char *runs;
    gboolean skips_measuring;
    char *format;
} Arguments;

static const Option options[] = {
    {"output", 'o', OPTION_VALUE, offsetof(Arguments, folder), "DIR", "the folder to write"},
    {"force", 0, OPTION_FLAG, offsetof(Arguments, forces), NULL,
     "replace the folder's `run` and `images` even if warm did not make them"},
    {"profile", 0, OPTION_LIST, offsetof(Arguments, profiles), "FILE",
     "Mono: take the methods from an AOT profile, a trace or token files"},
    {"assemblies", 0, OPTION_LIST, offsetof(Arguments, assemblies), "DIR",
     "Mono: where a profile's assemblies are, if not beside the program"},
    {"duration", 0, OPTION_VALUE, offsetof(Arguments, duration), "TIME",
     "end the recorded run after this long, as for a server"},
    {"scope", 0, OPTION_VALUE, offsetof(Arguments, scope), "auto|used|all",
     "Mono: how much of each assembly to compile (default: auto)"},
    {"no-order", 0, OPTION_FLAG, offsetof(Arguments, keeps_order), NULL,
     "Mono: leave methods in the compiler's order"},
    {"jobs", 'j', OPTION_VALUE, offsetof(Arguments, jobs), "N",
     "Mono: compile N images at once (default: one for each processor)"},
    {"measure", 0, OPTION_FLAG, offsetof(Arguments, measures), NULL,
     "time the program before and after, which runs it 16 more times"},
    {"runs", 0, OPTION_VALUE, offsetof(Arguments, runs), "N",
     "measure, with N runs before and N after (default: 7)"},
    {"no-measure", 0, OPTION_FLAG, offsetof(Arguments, skips_measuring), NULL,
     "do not ask on a terminal whether to measure"},
    {"format", 0, OPTION_VALUE, offsetof(Arguments, format), "text|json",
     "the form of the output (default: text)"},
    {0},
};

/* The first of the options for an AOT compiler that was given, or NULL. */
static const char *option_for_compiler(const Arguments *arguments)
{
    return arguments->profiles      ? "--profile"
           : arguments->assemblies  ? "--assemblies"
           : arguments->scope       ? "--scope"
           : arguments->keeps_order ? "--no-order"
           : arguments->jobs        ? "--jobs"
                                    : NULL;
}

/* A job in the background would be stopped by reading. */
static gboolean can_ask(void)
{
    return isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

/* The answer is read byte by byte, so that what follows the line is left for the program. */
static gboolean ask_yes_or_no(const char *question)
{
    fprintf(stderr, "jitwick: %s [y/N] ", question);
    g_autoptr(GString) answer = g_string_new(NULL);
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n';)
        g_string_append_c(answer, g_ascii_tolower(byte));
    g_strstrip(answer->str);
    return g_str_equal(answer->str, "y") || g_str_equal(answer->str, "yes");
}

static char *list_command_lines(void)
{
    GString *list = g_string_new(NULL);
    for (const Runtime *const *runtime = runtimes; *runtime; runtime++) {
        if ((*runtime)->warm)
            g_string_append_printf(list, "%s%s", list->len ? ", or " : "",
                                   (*runtime)->warm->command_words);
    }
    return g_string_free(list, FALSE);
}

static const Runtime *choose_runtime(char **command, GError **error)
{
    g_autofree char *program = child_find_program(command[0], error);
    if (!program)
        return NULL;
    const Runtime *runtime = runtime_of_launcher(program);
    if (runtime && runtime->warm)
        return runtime;
    g_autofree char *command_lines = list_command_lines();
    fail_usage(error, "warm needs %s; in place of a script, give the command that it runs",
               command_lines);
    return NULL;
}

static gboolean check_compiler_options(const Arguments *arguments, char **command, GError **error)
{
    const char *option = option_for_compiler(arguments);
    const Runtime *chosen = option ? choose_runtime(command, NULL) : NULL;
    if (!chosen || chosen->warm->takes_profiles)
        return TRUE;
    g_autoptr(GString) takers = g_string_new(NULL);
    for (const Runtime *const *runtime = runtimes; *runtime; runtime++) {
        if ((*runtime)->warm && (*runtime)->warm->takes_profiles)
            g_string_append_printf(takers, "%s%s", takers->len ? " and " : "", (*runtime)->name);
    }
    return fail_usage(error, "%s is only for %s, and %s starts %s", option, takers->str, command[0],
                      chosen->description);
}

static gboolean parse_request(const Arguments *arguments, char **command, WarmRequest *request,
                              GError **error)
{
    static const char *const scopes[] = {
        [SCOPE_AUTO] = "auto", [SCOPE_USED] = "used", [SCOPE_ALL] = "all"};
    if (!arguments->folder || !*arguments->folder || !command[0])
        return fail_usage(
            error, "warm needs -o and a command, as in `jitwick warm -o fast -- mono app.exe`");
    if (!check_compiler_options(arguments, command, error))
        return FALSE;
    gboolean measures = arguments->measures || arguments->runs;
    if (measures && arguments->skips_measuring)
        return fail_usage(error, "%s and --no-measure contradict each other",
                          arguments->runs ? "--runs" : "--measure");
    gboolean asks = !measures && !arguments->skips_measuring && !arguments->duration && can_ask();
    if (arguments->assemblies && !arguments->profiles)
        return fail_usage(error, "--assemblies is only for --profile");
    if (arguments->duration && arguments->profiles)
        return fail_usage(error, "--duration cannot be used with --profile, which records no run");
    int scope = choose_name("scope", arguments->scope ? arguments->scope : "auto", scopes,
                            G_N_ELEMENTS(scopes), sizeof *scopes, error);
    *request = (WarmRequest){.folder = arguments->folder,
                             .forces = arguments->forces,
                             .command = command,
                             .profiles = arguments->profiles,
                             .assemblies = arguments->assemblies,
                             .scope = (Scope)scope,
                             .orders = !arguments->keeps_order,
                             .jobs = g_get_num_processors(),
                             .runs = measures || asks ? USUAL_RUNS : 0,
                             .ask = asks ? ask_yes_or_no : NULL,
                             .tell = say};
    return scope >= 0 &&
           parse_duration("--duration", arguments->duration, &request->duration_ns, error) &&
           (!arguments->jobs ||
            parse_number("--jobs", arguments->jobs, 1, &request->jobs, error)) &&
           (!arguments->runs ||
            parse_number("--runs", arguments->runs, 1, &request->runs, error)) &&
           (request->runs <= MOST_RUNS || fail_usage(error, "--runs takes at most %d", MOST_RUNS));
}

static void write_json(const WarmResult *result, const Profile *profile)
{
    g_autoptr(GPtrArray) all_keys = g_ptr_array_new();
    for (const Runtime *const *runtime = runtimes; *runtime; runtime++) {
        if ((*runtime)->warm)
            g_ptr_array_add(all_keys, (void *)&(*runtime)->warm->keys);
    }
    warm_result_write_json(result, profile, all_keys, stdout);
}

static int run(const void *parsed, char **command, GError **error)
{
    const Arguments *arguments = parsed;
    WarmRequest request;
    gboolean is_json;
    g_auto(Sources) sources = {0};
    if (!parse_request(arguments, command, &request, error) ||
        !parse_text_or_json(arguments->format, &is_json, error) ||
        !sources_init(&sources, NULL, error))
        return 0;
    const Runtime *runtime = choose_runtime(command, error);
    if (!runtime)
        return 0;
    g_auto(WarmResult) result;
    warm_result_init(&result, request.folder);
    gboolean done = runtime->warm->run(&request, &sources, &result, error);
    if (done && is_json)
        write_json(&result, sources.profile);
    else if (done)
        warm_result_write_text(&result, stdout);
    say_profile_warnings(sources.profile, TOPIC_ALL);
    return 0;
}

const Command warm_command = {
    .name = "warm",
    .operands = "-o DIR -- mono|java PROGRAM [ARGUMENT...]",
    .help = "precompile or archive what a program uses, so that DIR/run starts it faster",
    .options = options,
    .arguments_size = sizeof(Arguments),
    .runs_a_program = TRUE,
    .run = run,
};
