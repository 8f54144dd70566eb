/* jitwick report: prints a view of one or more recordings. */
#include "base/error.h"
#include "cli/query.h"

typedef struct {
    QueryArguments query;
    char *sort;
} Arguments;

static const Option options[] = {
    QUERY_OPTIONS,
    {"sort", 0, OPTION_VALUE, offsetof(Arguments, sort), "COLUMN", "order by this key of a row"},
    {0},
};

static int run(const void *parsed, char **paths, GError **error)
{
    const Arguments *arguments = parsed;
    g_auto(Query) query = {0};
    const OutputFormat *format;
    if (!query_parse(&arguments->query, &query, &format, error))
        return 0;
    query.sort = arguments->sort;
    if (!paths[0])
        return fail_usage(error, "report needs a file, as in `jitwick report app.jwk`");

    g_autoptr(Profile) profile = profile_new();
    g_autoptr(Reporter) reporter = reporter_new(&query, profile, error);
    if (!reporter || !query_read_files(paths, profile, reporter_sink(reporter), error))
        return 0;
    g_autoptr(Report) report = reporter_finish(reporter, error);
    if (!report) {
        /* Damage may be why the answer is not there. */
        say_profile_warnings(profile, reporter_topic_of_failure(reporter));
        return 0;
    }
    query_write_report(report, format);
    return 0;
}

const Command report_command = {
    .name = "report",
    .operands = "FILE...",
    .help = "show where the time and memory went",
    .options = options,
    .arguments_size = sizeof(Arguments),
    .add_help = query_add_help,
    .run = run,
};
