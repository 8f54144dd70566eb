/* jitwick report: prints a view of one or more recordings. */
#include "analyze/reporter.h"
#include "analyze/view.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "model/arrange.h"
#include "model/error.h"

enum {
    SCREENFUL_OF_ROWS = 20,
    SUMMARY_ROWS = 5,
};

typedef struct {
    char *view;
    char *format;
    char **matches;
    char *sort;
    char *limit;
    char *depth;
    char *measure;
    char *snapshot;
    char **threads;
    char **processes;
    char *from;
    char *to;
    gboolean raw_times;
} Arguments;

static const Option options[] = {
    {"view", 0, OPTION_VALUE, offsetof(Arguments, view), "VIEW", "what to show (default: summary)"},
    {"format", 0, OPTION_VALUE, offsetof(Arguments, format), "FORMAT",
     "text (the default), json or tsv"},
    {"match", 'm', OPTION_LIST, offsetof(Arguments, matches), "REGEX",
     "only rows whose name has a match"},
    {"sort", 0, OPTION_VALUE, offsetof(Arguments, sort), "COLUMN", "order by this key of a row"},
    {"limit", 0, OPTION_VALUE, offsetof(Arguments, limit), "N",
     "at most N rows, or `all` (default: a screenful of text, else all)"},
    {"depth", 0, OPTION_VALUE, offsetof(Arguments, depth), "N", "follow a tree down to this depth"},
    {"by", 0, OPTION_VALUE, offsetof(Arguments, measure), "MEASURE",
     "weigh a tree by calls, samples, alloc or exceptions"},
    {"snapshot", 0, OPTION_VALUE, offsetof(Arguments, snapshot), "N", "only this heap snapshot"},
    {"thread", 0, OPTION_LIST, offsetof(Arguments, threads), "NAME|ID", "only this thread"},
    {"process", 0, OPTION_LIST, offsetof(Arguments, processes), "PID", "only this process"},
    {"from", 0, OPTION_VALUE, offsetof(Arguments, from), "TIME",
     "only from this time after the start, such as 1.5s or 200ms"},
    {"to", 0, OPTION_VALUE, offsetof(Arguments, to), "TIME", "only until this time"},
    {"raw-times", 0, OPTION_FLAG, offsetof(Arguments, raw_times), NULL,
     "keep the profiler's cost and compiling in the times of calls"},
    {0},
};

static void add_help(GString *help)
{
    g_string_append_printf(help, "\nViews:\n  %-12s %s\n", SUMMARY_VIEW,
                           "what stands out, and the top of each view");
    for (const View *const *view = views; *view; view++)
        g_string_append_printf(help, "  %-12s %s\n", (*view)->name, (*view)->help);
}

static gboolean parse_criteria(const Arguments *arguments, Criteria *criteria, GError **error)
{
    *criteria = (Criteria){arguments->threads, arguments->processes, 0, G_MAXINT64};
    if ((arguments->snapshot &&
         !parse_number("--snapshot", arguments->snapshot, 1, &criteria->snapshot, error)) ||
        (arguments->from && !parse_time("--from", arguments->from, &criteria->from_ns, error)) ||
        (arguments->to && !parse_time("--to", arguments->to, &criteria->to_ns, error)))
        return FALSE;
    return criteria->from_ns < criteria->to_ns || fail_usage(error, "--to must be after --from");
}

static gboolean parse_query(const Arguments *arguments, const OutputFormat *format, Query *query,
                            GError **error)
{
    *query = (Query){.view = arguments->view ? arguments->view : SUMMARY_VIEW,
                     .sort = arguments->sort,
                     .measure = arguments->measure,
                     .limit = NO_LIMIT,
                     .depth = DEPTH_DEFAULT,
                     .raw_times = arguments->raw_times};
    if (!arguments->limit && g_str_equal(query->view, SUMMARY_VIEW))
        query->limit = SUMMARY_ROWS;
    else if (!arguments->limit && format->is_for_people)
        query->limit = SCREENFUL_OF_ROWS;
    return parse_limit(arguments->limit, &query->limit, error) &&
           (!arguments->depth ||
            parse_number("--depth", arguments->depth, 0, &query->depth, error)) &&
           parse_criteria(arguments, &query->criteria, error);
}

static gboolean read_files(char **paths, Profile *profile, const EventSink *sink, GError **error)
{
    ProgressLine line;
    Progress progress = progress_line_start(&line);
    while (*paths && input_read(*paths, profile, sink, progress, error))
        paths++;
    progress_line_clear(&line);
    return *paths == NULL;
}

static int run(const void *parsed, char **paths, GError **error)
{
    const Arguments *arguments = parsed;
    int chosen =
        choose_name("format", arguments->format ? arguments->format : "text", &output_formats->name,
                    output_format_count, sizeof(OutputFormat), error);
    Query query;
    if (chosen < 0 || !parse_query(arguments, &output_formats[chosen], &query, error))
        return 0;
    g_autoptr(NameMatch) match = NULL;
    if (arguments->matches && !(query.match = match = name_match_new(arguments->matches, error)))
        return 0;
    if (!paths[0])
        return fail_usage(error, "report needs a file, as in `jitwick report app.jwk`");

    g_autoptr(Profile) profile = profile_new();
    g_autoptr(Reporter) reporter = reporter_new(&query, profile, error);
    if (!reporter || !read_files(paths, profile, reporter_sink(reporter), error))
        return 0;
    g_autoptr(Report) report = reporter_finish(reporter, error);
    if (!report) {
        /* Damage may be why the answer is not there. */
        say_profile_warnings(profile, TOPIC_ALL);
        return 0;
    }
    Output output = terminal_output();
    output_formats[chosen].write(report, &output);
    if (!output_formats[chosen].holds_warnings)
        say_profile_warnings(profile, report->topic);
    return 0;
}

const Command report_command = {
    .name = "report",
    .operands = "FILE...",
    .help = "show where the time and memory went",
    .options = options,
    .arguments_size = sizeof(Arguments),
    .add_help = add_help,
    .run = run,
};
