/* jitwick aot check: is a profile still true of its program? */
#include "aot/check.h"
#include "aot/check_report.h"
#include "base/error.h"
#include "cli/command.h"

enum {
    SCREENFUL_OF_METHODS = 20
};

typedef struct {
    char **against;
    char **traces;
    gboolean ignores_rebuilds;
    char *format;
    char *limit;
} Arguments;

static const Option options[] = {
    {"against", 0, OPTION_LIST, offsetof(Arguments, against), "DIR",
     "where today's assemblies are"},
    {"trace", 0, OPTION_LIST, offsetof(Arguments, traces), "FILE",
     "say how much of this run the profile covers"},
    {"ignore-rebuilds", 0, OPTION_FLAG, offsetof(Arguments, ignores_rebuilds), NULL,
     "be stale only if methods are gone"},
    {"format", 0, OPTION_VALUE, offsetof(Arguments, format), "text|json",
     "the form of the output (default: text)"},
    {"limit", 0, OPTION_VALUE, offsetof(Arguments, limit), "N",
     "list at most N methods, or `all` (default: a screenful of text, else all)"},
    {0},
};

/* Reads only the methods that a profile can hold, each once, whatever kind of file it is. */
static GPtrArray *read_profile(const Sources *sources, const char *path, GError **error)
{
    g_auto(AotProfile) profile = {0};
    if (!sources_read_profile(sources, path, &profile, error))
        return NULL;
    GPtrArray *methods = g_ptr_array_new();
    aot_identities_from_profile(&profile, sources->profile->symbols, methods);
    return methods;
}

static int run(const void *parsed, char **paths, GError **error)
{
    const Arguments *arguments = parsed;
    if (!paths[0] || !(arguments->against || arguments->traces || paths[1]))
        return fail_usage(error, "aot check needs a profile, and --against or a trace");
    if (paths[1] && arguments->traces)
        return fail_usage(error,
                          "give the traces after the profile, or with --trace, but not both");
    if (arguments->ignores_rebuilds && !arguments->against)
        return fail_usage(error, "--ignore-rebuilds needs --against");
    gboolean is_json;
    if (!parse_text_or_json(arguments->format, &is_json, error))
        return 0;
    guint limit = is_json ? G_MAXUINT : SCREENFUL_OF_METHODS;
    g_auto(Sources) sources = {0};
    if (!parse_limit(arguments->limit, &limit, error) ||
        !sources_init(&sources, arguments->against, error))
        return 0;
    g_autoptr(GPtrArray) methods = read_profile(&sources, paths[0], error);
    if (!methods)
        return 0;
    g_auto(AotCheck) check = {methods->len};
    char **traces = paths[1] ? paths + 1 : arguments->traces;
    if ((arguments->against && !check_against_assemblies(&check, &sources, methods,
                                                         arguments->ignores_rebuilds, error)) ||
        (traces && !check_against_traces(&check, &sources, methods, traces, error)))
        return 0;
    (is_json ? aot_check_write_json : aot_check_write_text)(&check, limit, stdout);
    say_profile_warnings(sources.profile, SOURCES_TOPIC);
    return check.is_stale ? STATUS_CHECK_FAILED : 0;
}

const Command aot_check_command = {
    .name = "aot check",
    .operands = "PROFILE --against DIR [TRACE...]",
    .help = "find what is stale in a profile, and what it misses; exit 3 if stale",
    .options = options,
    .arguments_size = sizeof(Arguments),
    .run = run,
};
