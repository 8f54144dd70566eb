/* jitwick aot show, merge and fetch: the tools for AOT profiles. */
#include "aot/choice.h"
#include "aot/file.h"
#include "aot/listing.h"
#include "aot/port.h"
#include "aot/sources.h"
#include "base/draft.h"
#include "base/error.h"
#include "base/phrase.h"
#include "base/plain.h"
#include "cli/command.h"
#include "read/aot/profile.h"
#include "write/output_check.h"

typedef struct {
    gboolean all;
    gboolean shows[AOT_KIND_COUNT];
    gboolean summary;
    char *wanted[AOT_KIND_COUNT];
    char *unwanted[AOT_KIND_COUNT];
    char *skip_count;
    char *take_count;
    char *format;
    char *output;
    gboolean forces;
    char **assemblies;
    char *port;
    gboolean adb;
    gboolean salvage;
    gboolean verbose;
} Arguments;

#define FIELD(name) offsetof(Arguments, name)
/* clang-format off */
#define OUTPUT_OPTIONS \
    {"output", 'o', OPTION_VALUE, FIELD(output), "FILE", "the profile to write"}, \
    FORCE_OPTION(FIELD(forces))
#define ASSEMBLIES_OPTION \
    {"assemblies", 0, OPTION_LIST, FIELD(assemblies), "DIR", "where the assemblies of tokens or a log are"}
#define PORT_OPTIONS \
    {"port", 'p', OPTION_VALUE, FIELD(port), "N", "read from a recorder on this loopback port"}, \
    {"adb-forward", 'f', OPTION_FLAG, FIELD(adb), NULL, "forward the port to an Android device first"}
#define FILTER_OPTIONS \
    {"filter-method", 0, OPTION_VALUE, FIELD(wanted[AOT_METHOD]), "REGEX", "only these methods"}, \
    {"filter-type", 0, OPTION_VALUE, FIELD(wanted[AOT_TYPE]), "REGEX", "only those of these types"}, \
    {"filter-module", 0, OPTION_VALUE, FIELD(wanted[AOT_IMAGE]), "REGEX", "only those of these assemblies"}, \
    {"skip-method", 0, OPTION_VALUE, FIELD(unwanted[AOT_METHOD]), "REGEX", "not these methods"}, \
    {"skip-type", 0, OPTION_VALUE, FIELD(unwanted[AOT_TYPE]), "REGEX", "not those of these types"}, \
    {"skip-module", 0, OPTION_VALUE, FIELD(unwanted[AOT_IMAGE]), "REGEX", "not those of these assemblies"}, \
    {"skip-count", 0, OPTION_VALUE, FIELD(skip_count), "N", "not the first N that match"}, \
    {"take-count", 0, OPTION_VALUE, FIELD(take_count), "N", "at most N methods"}

static const Option show_options[] = {
    {"all", 'a', OPTION_FLAG, FIELD(all), NULL, "list modules, types and methods (the default)"},
    {"modules", 'd', OPTION_FLAG, FIELD(shows[AOT_IMAGE]), NULL, "list the modules"},
    {"types", 't', OPTION_FLAG, FIELD(shows[AOT_TYPE]), NULL, "list the types"},
    {"methods", 'm', OPTION_FLAG, FIELD(shows[AOT_METHOD]), NULL, "list the methods"},
    {"summary", 's', OPTION_FLAG, FIELD(summary), NULL, "count them"},
    {"format", 0, OPTION_VALUE, FIELD(format), "text|json", "the form of the output (default: text)"},
    {"verbose", 'v', OPTION_FLAG, FIELD(verbose), NULL, "say what is read and written"},
    FILTER_OPTIONS, PORT_OPTIONS, OUTPUT_OPTIONS, ASSEMBLIES_OPTION, {0},
};

static const Option merge_options[] = {
    OUTPUT_OPTIONS,
    {"salvage", 0, OPTION_FLAG, FIELD(salvage), NULL, "keep what precedes the damage in a file"},
    FILTER_OPTIONS, ASSEMBLIES_OPTION, {0},
};

static const Option fetch_options[] = {PORT_OPTIONS, OUTPUT_OPTIONS, {0}};
/* clang-format on */

static void clear_filter(AotFilter *filter)
{
    for (int kind = 0; kind < AOT_KIND_COUNT; kind++) {
        g_clear_pointer(&filter->wanted[kind], name_match_free);
        g_clear_pointer(&filter->unwanted[kind], name_match_free);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AotFilter, clear_filter)

static gboolean parse_filter(const Arguments *arguments, AotFilter *filter, GError **error)
{
    filter->take_count = G_MAXUINT;
    for (int kind = 0; kind < AOT_KIND_COUNT; kind++) {
        char *wanted[] = {arguments->wanted[kind], NULL};
        char *unwanted[] = {arguments->unwanted[kind], NULL};
        if ((*wanted && !(filter->wanted[kind] = name_match_new(wanted, error))) ||
            (*unwanted && !(filter->unwanted[kind] = name_match_new(unwanted, error))))
            return FALSE;
    }
    return (!arguments->skip_count ||
            parse_number("--skip-count", arguments->skip_count, 0, &filter->skip_count, error)) &&
           (!arguments->take_count ||
            parse_number("--take-count", arguments->take_count, 0, &filter->take_count, error));
}

static gboolean read_port(const Arguments *arguments, const char *typed, AotProfile *profile,
                          GError **error)
{
    guint port;
    if (!parse_number("the port", typed, 1, &port, NULL) || port > G_MAXUINT16)
        return fail_usage(error, "a port is a number from 1 to 65535, not '%s'", typed);
    g_autoptr(GByteArray) bytes = aot_port_fetch((guint16)port, arguments->adb, error);
    g_autofree char *name = g_strdup_printf("127.0.0.1:%u", port);
    return bytes && aot_file_read(name, bytes->data, bytes->len, profile, error);
}

static gboolean write_methods(const AotChoice *choice, const char *path, gboolean says,
                              GError **error)
{
    g_auto(AotProfile) out = {0};
    const GPtrArray *methods = choice->records[AOT_METHOD];
    for (guint i = 0; i < methods->len; i++)
        aot_profile_import(&out, choice->profile, ((const AotRecord *)methods->pdata[i])->index);
    if (!aot_file_write(&out, NULL, path, error))
        return FALSE;
    if (says)
        say("wrote %s to %s", phrase_counted((gint64)out.counts[AOT_METHOD], "method").text,
            output_name(path));
    return TRUE;
}

static AotListing make_listing(const Arguments *arguments, const AotChoice *choice)
{
    const gboolean *shows = arguments->shows;
    gboolean all = arguments->all || !(shows[AOT_IMAGE] || shows[AOT_TYPE] || shows[AOT_METHOD] ||
                                       arguments->summary || arguments->output);
    AotListing listing = {.profile = choice->profile,
                          .records = choice->records,
                          .shows_summary = arguments->summary};
    for (int kind = 0; kind < AOT_KIND_COUNT; kind++)
        listing.shows[kind] = all || shows[kind];
    return listing;
}

static int show(const void *parsed, char **paths, GError **error)
{
    const Arguments *arguments = parsed;
    if (arguments->adb && !arguments->port)
        return fail_usage(error, "--adb-forward needs a port, given with -p");
    if (g_strv_length(paths) + (arguments->port != NULL) != 1)
        return fail_usage(error, "aot show needs one profile, or a port with -p");
    if (arguments->forces && !arguments->output)
        return fail_usage(error, "--force is for -o");
    gboolean is_json;
    g_auto(AotFilter) filter = {0};
    g_auto(AotProfile) profile = {0};
    g_auto(Sources) sources = {0};
    if (!parse_text_or_json(arguments->format, &is_json, error) ||
        !parse_filter(arguments, &filter, error) ||
        !sources_init(&sources, arguments->assemblies, error))
        return 0;
    if (arguments->output &&
        !output_check(arguments->output, &aot_profile_file, arguments->forces, paths, error))
        return 0;
    if (arguments->verbose)
        say("reading %s%s", paths[0] ? "" : "port ", paths[0] ? paths[0] : arguments->port);
    if (paths[0] ? !sources_read_profile(&sources, paths[0], &profile, error)
                 : !read_port(arguments, arguments->port, &profile, error))
        return 0;
    g_autoptr(AotChoice) choice = aot_choose(&profile, &filter);
    AotListing listing = make_listing(arguments, choice);
    (is_json ? aot_listing_write_json : aot_listing_write_text)(&listing, stdout);
    say_profile_warnings(sources.profile, SOURCES_TOPIC);
    if (arguments->output)
        write_methods(choice, arguments->output, arguments->verbose, error);
    return 0;
}

static int merge(const void *parsed, char **paths, GError **error)
{
    const Arguments *arguments = parsed;
    if (!arguments->output || !paths[0])
        return fail_usage(error, "aot merge needs -o and one or more profiles");
    g_auto(AotFilter) filter = {0};
    g_auto(AotProfile) merged = {0};
    g_auto(Sources) sources = {0};
    if (!parse_filter(arguments, &filter, error) ||
        !sources_init(&sources, arguments->assemblies, error))
        return 0;
    if (!output_check(arguments->output, &aot_profile_file, arguments->forces, paths, error))
        return 0;
    sources.salvages = arguments->salvage;
    for (; *paths; paths++) {
        g_auto(AotProfile) profile = {0};
        if (!sources_read_profile(&sources, *paths, &profile, error))
            return 0;
        for (size_t i = 0; i < profile.count; i++) {
            if (profile.records[i]->kind == AOT_METHOD)
                aot_profile_import(&merged, &profile, (int32_t)i);
        }
    }
    say_profile_warnings(sources.profile, SOURCES_TOPIC);
    g_autoptr(AotChoice) choice = aot_choose(&merged, &filter);
    write_methods(choice, arguments->output, TRUE, error);
    return 0;
}

static int fetch(const void *parsed, char **operands, GError **error)
{
    const Arguments *arguments = parsed;
    if (g_strv_length(operands) + (arguments->port != NULL) != 1)
        return fail_usage(error, "aot fetch needs a port, as in `jitwick aot fetch 9999`");
    const char *output = arguments->output ? arguments->output : "output.aotprofile";
    g_auto(AotProfile) profile = {0};
    if (!output_check(output, &aot_profile_file, arguments->forces, NULL, error) ||
        !read_port(arguments, operands[0] ? operands[0] : arguments->port, &profile, error))
        return 0;
    g_autoptr(AotChoice) choice = aot_choose(&profile, &(AotFilter){.take_count = G_MAXUINT});
    write_methods(choice, output, TRUE, error);
    return 0;
}

static const Command show_command = {
    .name = "aot show",
    .operands = "FILE",
    .help = "list what is in an AOT profile",
    .options = show_options,
    .arguments_size = sizeof(Arguments),
    .run = show,
};
static const Command merge_command = {
    .name = "aot merge",
    .operands = "-o OUT FILE...",
    .help = "join and filter profiles, in order of first use",
    .options = merge_options,
    .arguments_size = sizeof(Arguments),
    .run = merge,
};
static const Command fetch_command = {
    .name = "aot fetch",
    .operands = "PORT",
    .help = "save the profile of a running program",
    .options = fetch_options,
    .arguments_size = sizeof(Arguments),
    .run = fetch,
};

const Command aot_command = {
    .name = "aot",
    .help = "show, check, merge and fetch AOT profiles",
    .subcommands = (const Command *const[]){&show_command, &aot_check_command, &merge_command,
                                            &fetch_command, NULL},
};
