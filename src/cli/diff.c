/* jitwick diff: compares two runs, or two AOT profiles. */
#include "analyze/arrange.h"
#include "analyze/compare/method_list.h"
#include "analyze/compare/run_comparison.h"
#include "analyze/compare/verdict.h"
#include "aot/sources.h"
#include "base/error.h"
#include "base/phrase.h"
#include "cli/query.h"
#include "cli/terminal.h"

#include <unistd.h>

typedef struct {
    QueryArguments query;
    char *measure;
    char *fail_above;
    char *ignore_below;
    char **assemblies;
} Arguments;

static const Option options[] = {
    QUERY_OPTIONS,
    {"measure", 0, OPTION_VALUE, offsetof(Arguments, measure), "COLUMN",
     "compare this key of a row"},
    {"fail-above", 0, OPTION_VALUE, offsetof(Arguments, fail_above), "PERCENT",
     "exit 3 if a row or the total grew by more than this, and beyond chance"},
    {"ignore-below", 0, OPTION_VALUE, offsetof(Arguments, ignore_below), "PERCENT",
     "but not for a row that grew by less of the total (default: 1, but for exact counts)"},
    {"assemblies", 0, OPTION_LIST, offsetof(Arguments, assemblies), "DIR",
     "where the assemblies of token files are"},
    {0},
};

typedef struct {
    const char *path;
    Sources sources;
    Input input; /* its fd is -1 for a folder */
    Reporter *reporter;
    GPtrArray *tables;
} Run;

static void clear_run(Run *run)
{
    g_clear_pointer(&run->tables, g_ptr_array_unref);
    g_clear_pointer(&run->reporter, reporter_free);
    sources_clear(&run->sources);
    if (run->input.fd >= 0)
        close(run->input.fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, clear_run)

static gboolean parse_percent(const char *option, const char *text, double *percent, GError **error)
{
    char *end = NULL;
    *percent = text ? g_ascii_strtod(text, &end) : *percent;
    return !text ||
           (end != text && (!*end || g_str_equal(end, "%")) && *percent >= 0 && *percent < 1e9) ||
           fail_usage(error, "%s takes a percentage such as 10 or 2.5, not '%s'", option, text);
}

static gboolean open_run(Run *run, char **assemblies, GError **error)
{
    if (!sources_init(&run->sources, assemblies, error))
        return FALSE;
    run->input.profile = run->sources.profile;
    return g_file_test(run->path, G_FILE_TEST_IS_DIR) || input_open(run->path, &run->input, error);
}

static gboolean lists_methods(Run *run)
{
    if (run->input.fd < 0)
        return TRUE;
    const InputFormat *format = input_identify(&run->input);
    return format && format->content == INPUT_METHODS;
}

static gboolean read_methods(Run *run, const Query *query, GError **error)
{
    g_autoptr(GPtrArray) methods =
        run->input.fd < 0
            ? sources_read_methods(&run->sources, (char *[]){(char *)run->path, NULL}, error)
            : sources_read_opened(&run->sources, &run->input, error);
    if (!methods)
        return FALSE;
    run->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    g_ptr_array_add(run->tables, method_list_table(methods, run->sources.profile->symbols));
    table_arrange(run->tables->pdata[0], 0, query->match, NO_LIMIT);
    ((Table *)run->tables->pdata[0])->view = method_list_view.name;
    return TRUE;
}

static gboolean read_events(Run *run, const Query *query, GError **error)
{
    if (!(run->reporter = reporter_new(query, run->sources.profile, error)))
        return FALSE;
    ProgressLine line;
    run->input.sink = reporter_sink(run->reporter);
    run->input.progress = progress_line_start(&line);
    gboolean done = input_read_opened(&run->input, error);
    progress_finish(run->input.progress);
    g_autoptr(Report) report = done ? reporter_finish(run->reporter, error) : NULL;
    if (done && !report)
        g_prefix_error(error, "%s: ", run->input.name);
    run->tables = report ? g_ptr_array_ref(report->tables) : NULL;
    return report != NULL;
}

static gboolean check_query_suits_methods(const Query *query, const Arguments *arguments,
                                          GError **error)
{
    const QueryArguments *given = &arguments->query;
    if (!g_strv_contains((const char *[]){SUMMARY_VIEW, method_list_view.name, jit_view.name, NULL},
                         query->view))
        return fail(error, "an AOT profile has only methods, and no %s view", query->view);
    return !(given->depth || given->measure || given->snapshot || given->threads ||
             given->processes || given->from || given->to || given->waiting || given->raw_times) ||
           fail_usage(
               error,
               "of the options that choose rows, only -m and --limit apply to lists of methods");
}

static gboolean has_match(const Run *run, NameMatch *match)
{
    for (guint i = 0; i < run->tables->len; i++) {
        for (guint32 row = 0; row < table_row_count((Table *)run->tables->pdata[i]); row++) {
            if (table_row_matches(run->tables->pdata[i], row, match))
                return TRUE;
        }
    }
    return FALSE;
}

/* A mistyped pattern would pass every check. Returns whether each matches something. */
static gboolean check_patterns(char **patterns, const Run *old, const Run *new, Profile *to)
{
    gboolean all_match = TRUE;
    for (; patterns && *patterns; patterns++) {
        g_autoptr(NameMatch) match = name_match_new((char *[]){*patterns, NULL}, NULL);
        if (has_match(old, match) || has_match(new, match))
            continue;
        profile_remark(to, REMARK_WARNING, TOPIC_ALL, "-m '%s' matches nothing in either run",
                       *patterns);
        all_match = FALSE;
    }
    return all_match;
}

/* `verdict` is NULL if there is no threshold. */
static void write_comparisons(const GPtrArray *comparisons, Profile *remarks, const Query *query,
                              const char *verdict, const OutputFormat *format)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_autoptr(GPtrArray) totals = g_ptr_array_new();
    g_autoptr(Table) checks = verdict_checks(comparisons);
    Report report = {.view = query->view,
                     .profile = remarks,
                     .tables = tables,
                     .findings = g_str_equal(query->view, SUMMARY_VIEW) ? totals : NULL,
                     .verdict = verdict,
                     .checks = checks};
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        table_arrange(comparison->table, comparison->table->sort_column, NULL, query->limit);
        g_ptr_array_add(tables, comparison->table);
        g_ptr_array_add(totals, comparison->total);
        report.topic |= comparison->table->topic;
        if (!report.findings)
            profile_remark(remarks, REMARK_NOTE, TOPIC_ALL, "%s", comparison->total);
    }
    query_write_report(&report, format);
    fflush(stdout);
}

static void say_regressions(const GPtrArray *comparisons)
{
    g_autoptr(GPtrArray) regressions = g_ptr_array_new();
    guint count = 0;
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        g_ptr_array_extend(regressions, comparison->regressions, NULL, NULL);
        count += comparison->regression_count;
    }
    for (guint i = 0; i < MIN(regressions->len, MOST_REGRESSIONS_SAID); i++)
        say("regression: %s", (char *)regressions->pdata[i]);
    if (count > MOST_REGRESSIONS_SAID)
        say("and %s more", phrase_count(count - MOST_REGRESSIONS_SAID).text);
}

static void say_blind_spots(const GPtrArray *comparisons, gboolean is_whole)
{
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        if (comparison->blind_spot)
            say("inconclusive: %s", comparison->blind_spot);
    }
    if (!is_whole)
        say("inconclusive: something is missing or was not compared; the warnings say what");
}

/* Returns the exit status. */
static int conclude(const GPtrArray *comparisons, gboolean is_whole)
{
    if (verdict_of_runs(comparisons, is_whole) == VERDICT_REGRESSION) {
        say_regressions(comparisons);
        return STATUS_CHECK_FAILED;
    }
    say_blind_spots(comparisons, is_whole);
    return 0;
}

static gboolean parse_rules(const Arguments *arguments, char **paths, ComparisonRules *rules,
                            GError **error)
{
    *rules = (ComparisonRules){arguments->measure, .fail_above = -1, .ignore_below = -1,
                               .is_partial = arguments->query.matches || arguments->query.depth};
    if (g_strv_length(paths) != 2 || (g_str_equal(paths[0], "-") && g_str_equal(paths[1], "-")))
        return fail_usage(error, "diff needs two files, as in `jitwick diff old.jwk new.jwk`");
    if (arguments->measure && !arguments->query.view)
        return fail_usage(error, "--measure needs --view");
    if (arguments->ignore_below && !arguments->fail_above)
        return fail_usage(error, "--ignore-below needs --fail-above");
    return parse_percent("--fail-above", arguments->fail_above, &rules->fail_above, error) &&
           parse_percent("--ignore-below", arguments->ignore_below, &rules->ignore_below, error);
}

static int run(const void *parsed, char **paths, GError **error)
{
    const Arguments *arguments = parsed;
    g_auto(Query) query = {0};
    const OutputFormat *format;
    ComparisonRules rules;
    if (!query_parse(&arguments->query, &query, &format, error) ||
        !parse_rules(arguments, paths, &rules, error))
        return 0;
    g_auto(Run) old = {paths[0], .input.fd = -1};
    g_auto(Run) new = {paths[1], .input.fd = -1};
    if (!open_run(&old, arguments->assemblies, error) ||
        !open_run(&new, arguments->assemblies, error))
        return 0;
    rules.only_totals = lists_methods(&old) || lists_methods(&new) ||
                        g_str_equal(query.view, method_list_view.name);
    if (rules.only_totals) {
        QueryArguments as_list = arguments->query;
        as_list.view = (char *)method_list_view.name;
        if (!check_query_suits_methods(&query, arguments, error))
            return 0;
        query_clear(&query);
        query_parse(&as_list, &query, &format, NULL);
    } else if (arguments->assemblies) {
        return fail_usage(error, "--assemblies is only for token files");
    }
    guint limit = query.limit;
    query.limit = NO_LIMIT;
    query.keeps_empty_views = TRUE;
    gboolean (*read_run)(Run *, const Query *, GError **) =
        rules.only_totals ? read_methods : read_events;
    if (!read_run(&old, &query, error) || !read_run(&new, &query, error))
        return 0;
    g_autoptr(Profile) remarks = profile_new();
    g_autoptr(GPtrArray) comparisons = compare_runs(
        (RunTables){old.path, old.sources.profile, old.tables},
        (RunTables){new.path, new.sources.profile, new.tables}, &rules, remarks, error);
    if (!comparisons)
        return 0;
    gboolean is_whole = check_patterns(arguments->query.matches, &old, &new, remarks) &&
                        !remarks->losses &&
                        comparisons->len == MAX(old.tables->len, new.tables->len);
    gboolean judges = rules.fail_above >= 0;
    query.limit = limit;
    write_comparisons(comparisons, remarks, &query,
                      judges ? verdict_names[verdict_of_runs(comparisons, is_whole)] : NULL,
                      format);
    return judges ? conclude(comparisons, is_whole) : 0;
}

const Command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .help = "compare two runs or AOT profiles, biggest change first",
    .options = options,
    .arguments_size = sizeof(Arguments),
    .add_help = query_add_help,
    .run = run,
};
