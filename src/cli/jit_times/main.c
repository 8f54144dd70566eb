/* jit-times: the command line and the table of the tool that came with Xamarin.Android, on
 * jitwick's reader and its jit view. */
#include "analyze/views/view.h"
#include "base/draft.h"
#include "base/error.h"
#include "base/phrase.h"
#include "base/plain.h"
#include "read/methods_txt/reader.h"
#include "write/report/jit_times.h"

#include <getopt.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: jit-times [OPTION...] FILE\n\n"
    "Shows what each method cost to compile, from the methods.txt of an Android app that ran with\n"
    "debug.mono.log=timing. FILE may be gzipped, or - for standard input.\n\n"
    "Options:\n"
    "  -s                  sort by self time (the default)\n"
    "  -t                  sort by total time\n"
    "  -n                  sort by name\n"
    "  -u                  list each compile as it began, with nested ones under it\n"
    "  -m, --method=REGEX  only methods whose names have a match; may be repeated\n"
    "      --launch=N      only the Nth launch in the file; by default all are added up\n"
    "  -v, --verbose       explain what is odd in the file\n"
    "      --version       print the version\n"
    "  -h, --help, -?      print this\n";

enum {
    OPERAND = 1 /* what getopt calls a word that is no option */
};

typedef struct {
    int order; /* the letter of its option */
    GPtrArray *patterns;
    gint64 launch; /* 0 for all */
    gboolean is_verbose;
    gboolean wants_help;
    const char *path;
} Arguments;

typedef struct {
    const Arguments *arguments;
    Profile *profile;
    void *view;
    GArray *rows; /* JitTimesRow */
} Listing;

static void tell(const char *lead, const char *text)
{
    g_autofree char *shown = printable(text);
    fprintf(stderr, "jit-times: %s%s\n", lead, shown);
}

static const struct option long_options[] = {{"method", required_argument, NULL, 'm'},
                                             {"launch", required_argument, NULL, 'l'},
                                             {"sort-self-times", no_argument, NULL, 's'},
                                             {"sort-total-times", no_argument, NULL, 't'},
                                             {"sort-methods", no_argument, NULL, 'n'},
                                             {"unsorted", no_argument, NULL, 'u'},
                                             {"verbose", no_argument, NULL, 'v'},
                                             {"help", no_argument, NULL, 'h'},
                                             {0}};

/* The original's parser, Mono.Options, takes -, -- or / before an option's name or letter, and = or
 * : before its value. Returns such a word as --NAME=VALUE, and any other as it is. */
static const char *respell(const char *word)
{
    if (*word != '-' && (*word != '/' || g_file_test(word, G_FILE_TEST_EXISTS)))
        return word;
    const char *start = word + (g_str_has_prefix(word, "--") ? 2 : 1);
    const char *end = start + strcspn(start, "=:");
    g_autofree char *name = g_strndup(*start == '?' ? "h" : start, (gsize)(end - start));
    for (const struct option *option = long_options; option->name; option++) {
        if (g_str_equal(name, option->name) || (*name == option->val && !name[1])) {
            g_autofree char *spelled =
                g_strconcat("--", option->name, *end ? "=" : NULL, end + 1, NULL);
            return g_intern_string(spelled);
        }
    }
    return word;
}

/* Words are taken in order, so that one which is an option's value is never respelled. */
static int next_option(int argc, char **argv)
{
    if (optind < argc)
        argv[optind] = (char *)respell(argv[optind]);
    return getopt_long(argc, argv, "-:stnum:vh", long_options, NULL);
}

static gboolean parse_arguments(int argc, char **argv, Arguments *arguments, GError **error)
{
    arguments->wants_help = argc < 2;
    int operands = 0;
    for (int letter; (letter = next_option(argc, argv)) != -1; operands += letter == OPERAND) {
        if (letter == OPERAND)
            arguments->path = optarg;
        else if (letter == 'h' || (letter == '?' && optopt == '?'))
            arguments->wants_help = TRUE;
        else if (letter == '?' || letter == ':')
            return fail_usage(
                error, "%s %s; see --help", letter == ':' ? "no value for" : "unknown option",
                optopt && letter == '?' ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1]);
        else if (letter == 'v')
            arguments->is_verbose = TRUE;
        else if (letter == 'm')
            g_ptr_array_add(arguments->patterns, optarg);
        else if (letter != 'l')
            arguments->order = letter;
        else if (!g_ascii_string_to_signed(optarg, 10, 1, G_MAXINT, &arguments->launch, NULL))
            return fail_usage(error, "--launch takes a number from 1, not '%s'", optarg);
    }
    if (optind < argc) /* after a -- */
        arguments->path = argv[optind];
    return arguments->wants_help || operands + argc - optind == 1 ||
           fail_usage(error, "give exactly one file; see --help");
}

extern const View jit_view;

static void consume(void *state, Batch *batch)
{
    Listing *listing = state;
    const CompileEvent *compile = batch->compile;
    gint64 launch = listing->arguments->launch;
    if (launch && profile_thread(listing->profile, batch->thread)->process->pid != launch)
        return;
    if (listing->arguments->order != 'u') {
        jit_view.consume(listing->view, batch);
    } else if (compile->outcome != COMPILE_MENTIONED) {
        JitTimesRow row = {
            .name = symbols_method(listing->profile->symbols, compile->method)->name,
            .total_ns = compile->total_ns,
            .self_ns = compile->self_ns,
            .depth = compile->depth,
        };
        g_array_append_val(listing->rows, row);
    }
}

static int compare_rows(const void *a, const void *b, void *order)
{
    const JitTimesRow *left = a;
    const JitTimesRow *right = b;
    if (*(const int *)order == 'n')
        return strcmp(left->name, right->name);
    gint64 difference = *(const int *)order == 't' ? right->total_ns - left->total_ns
                                                   : right->self_ns - left->self_ns;
    return (difference > 0) - (difference < 0);
}

/* The view's rows are in order of first mention, and the sort is stable. */
static void add_sorted_rows(Listing *listing, const Table *table)
{
    guint name = table_name_column(table);
    int self = table_find_column(table, "self_ns");
    int total = table_find_column(table, "total_ns");
    for (guint32 i = 0; i < table_row_count(table); i++) {
        const Cell *cells = table_row(table, i);
        JitTimesRow row = {.name = cells[name].text,
                           .total_ns = cells[total].number,
                           .self_ns = cells[self].number};
        g_array_append_val(listing->rows, row);
    }
    if (listing->arguments->order != 'u')
        g_array_sort_with_data(listing->rows, compare_rows, (void *)&listing->arguments->order);
}

static gboolean read_rows(Listing *listing, const char *path, GError **error)
{
    EventSink sink = {
        .wanted = BATCH_COMPILE,
        .consume = consume,
        .state = listing,
        .picks_processes = listing->arguments->launch > 0,
    };
    Input input = {.profile = listing->profile, .sink = &sink};
    if (!input_open(path, &input, error))
        return FALSE;
    g_autoptr(Table) table = table_new(jit_view.columns, jit_view.column_count);
    listing->view = jit_view.start(&(ViewContext){.profile = listing->profile});
    gboolean done = methods_txt_read(&input, error);
    close(input.fd);
    jit_view.finish(listing->view, table);
    add_sorted_rows(listing, table);
    guint launches = listing->profile->processes->len;
    return done &&
           (listing->arguments->launch <= launches ||
            fail(error, "%s has only %u launch%s", input.name, launches, launches > 1 ? "es" : ""));
}

static void say_remarks(const Profile *profile, const Arguments *arguments)
{
    for (guint i = 0; i < profile->remarks->len; i++) {
        const Remark *remark = &g_array_index(profile->remarks, Remark, i);
        if (remark->topic == TOPIC_ALL || arguments->is_verbose)
            tell(remark->level == REMARK_NOTE ? "" : "warning: ", remark->text);
    }
}

static gboolean run(int argc, char **argv, GError **error)
{
    if (argc == 2 && g_str_equal(argv[1], "--version"))
        return puts("jit-times (jitwick) " JITWICK_VERSION) >= 0;
    g_autoptr(GPtrArray) patterns = g_ptr_array_new();
    Arguments arguments = {'s', patterns};
    if (!parse_arguments(argc, argv, &arguments, error))
        return FALSE;
    if (arguments.wants_help)
        return fputs(help, stdout) >= 0;
    g_ptr_array_add(patterns, NULL);
    g_autoptr(NameMatch) match = NULL;
    if (patterns->len > 1 && !(match = name_match_new((char **)patterns->pdata, error)))
        return FALSE;
    /* The profile is never freed: that would take a tenth of the run, just before it ends. */
    static Profile *profile;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(JitTimesRow));
    profile = profile_new();
    Listing listing = {.arguments = &arguments, .profile = profile, .rows = rows};
    if (!read_rows(&listing, arguments.path, error))
        return FALSE;
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        if (name_match_accepts(match, g_array_index(rows, JitTimesRow, i).name))
            g_array_index(rows, JitTimesRow, kept++) = g_array_index(rows, JitTimesRow, i);
    }
    jit_times_write((JitTimesRow *)rows->data, kept, stdout);
    fflush(stdout);
    say_remarks(profile, &arguments);
    return TRUE;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (run(argc, argv, &error))
        finish_standard_output(&error);
    if (!error)
        return 0;
    tell("", error->message);
    return error->domain == JITWICK_ERROR ? error->code : ERROR_FAILED;
}
