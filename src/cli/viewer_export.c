#include "cli/viewer_export.h"

#include "analyze/calls/own_time.h"
#include "analyze/calls/stack_weights.h"
#include "analyze/selection.h"
#include "analyze/whole_objects.h"
#include "base/draft.h"
#include "base/error.h"
#include "base/phrase.h"
#include "cli/query.h"
#include "write/export/chrome.h"
#include "write/export/pprof.h"

#include <string.h>

/* A browser holds the file as one string, of at most 512 MB. */
enum {
    EVENTS_FOR_A_BROWSER = 3 * 1000 * 1000
};

void viewer_export_add_help(GString *help)
{
    g_string_append(help,
                    "\nViews for stacks (default: the first that has stacks, or else anything):\n");
    for (size_t i = 0; i < WEIGHING_COUNT; i++)
        g_string_append_printf(help, "  %-14s %s\n", weighings[i].name, weighings[i].help);
    g_string_append(help, "\nViews for a timeline (default: all):\n ");
    for (size_t i = 0; i < TIMELINE_KIND_COUNT; i++)
        g_string_append_printf(help, " %s%c", timeline_kinds[i].name,
                               i + 1 < TIMELINE_KIND_COUNT ? ',' : '\n');
}

static Profile *profile_to_pass_on(const ViewerArguments *arguments)
{
    Profile *profile = profile_new();
    if (!arguments->shows_arguments)
        profile_hide_arguments(profile);
    return profile;
}

static gboolean parse_criteria(const ViewerArguments *arguments, Criteria *criteria, GError **error)
{
    *criteria = (Criteria){arguments->threads, arguments->processes, .waiting = arguments->waiting};
    return query_parse_range(arguments->from, "--until", arguments->until, criteria, error);
}

/* The keys are those that Prometheus, and so the stores of profiles, can query. */
static gboolean check_labels(const ViewerArguments *arguments, GError **error)
{
    for (char **label = arguments->labels; label && *label; label++) {
        size_t key_length = strspn(*label, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        if (key_length == 0 || g_ascii_isdigit(**label) || (*label)[key_length] != '=' ||
            !(*label)[key_length + 1])
            return fail_usage(error,
                              "--label takes KEY=VALUE, with a key of letters, digits and _ that "
                              "starts with no digit, not '%s'",
                              *label);
        if (arguments->by_thread && g_str_has_prefix(*label, PPROF_THREAD_LABEL "="))
            return fail_usage(error, "--by-thread sets the label '" PPROF_THREAD_LABEL "' itself");
        for (char **earlier = arguments->labels; earlier < label; earlier++) {
            if (strncmp(*earlier, *label, key_length + 1) == 0)
                return fail_usage(error, "--label gives '%.*s' twice", (int)key_length, *label);
        }
    }
    return TRUE;
}

static gboolean check_selection(const Selection *selection, EventSet topic, GError **error)
{
    EventSet threadless = selection_threadless(selection) & topic;
    return selection_check(selection, error) &&
           (!threadless ||
            fail(error, "the recording has no threads for %s, so --thread cannot be applied",
                 event_list(threadless).text));
}

static StackSet *read_stacks(const ViewerArguments *arguments, const Weighing *weighing,
                             char **inputs, Profile *profile, GError **error)
{
    Criteria criteria;
    if (!parse_criteria(arguments, &criteria, error))
        return NULL;
    g_autoptr(StackWeights) weights = stack_weights_new(profile, weighing, arguments->by_thread);
    g_autoptr(WholeObjects) objects = whole_objects_new(profile, stack_weights_sink(weights));
    g_autoptr(OwnTime) own_time =
        own_time_new(profile, arguments->raw_times, whole_objects_sink(objects));
    g_autoptr(Selection) selection = selection_new(&criteria, profile, own_time_sink(own_time));
    EventSink sink = selection_sink(selection);
    sink.wants_thread_names |= arguments->by_thread;
    sink.picks_processes |= arguments->by_thread;
    if (!query_read_files(inputs, profile, &sink, error))
        return NULL;
    g_autoptr(StackSet) set = stack_weights_finish(weights, error);
    /* Damage may be why there is none. */
    if (!set) {
        say_profile_warnings(profile, TOPIC_ALL);
        return NULL;
    }
    selection_narrow(selection, set->batches);
    if (!check_selection(selection, set->topic, error) ||
        (arguments->raw_times && !own_time_check_raw(set->view, set->batches, error)))
        return NULL;
    set->labels = arguments->labels;
    set->start_unix_ns =
        profile->start_unix_ns ? cell_sum(profile->start_unix_ns, criteria.from_ns) : 0;
    set->duration_ns = MAX(MIN(profile->duration_ns, criteria.to_ns) - criteria.from_ns, 0);
    return g_steal_pointer(&set);
}

static const char *advice_when_empty(const ViewerArguments *arguments)
{
    return arguments->threads || arguments->processes || arguments->from || arguments->until
               ? " in the part of the run that was chosen; choose more of it"
           : arguments->view ? "; leave --view out to get one that has"
                             : "; record for longer, or other events with -e";
}

static gboolean check_not_empty(const StackSet *set, const ViewerArguments *arguments,
                                char **inputs, GError **error)
{
    if (stack_set_total(set) != 0)
        return TRUE;
    say_profile_warnings(set->profile, set->topic);
    return fail(error, "%s: nothing is exported, since %s%s%s data%s", inputs[0],
                arguments->view ? "the " : "", arguments->view ? set->view : "no",
                arguments->view ? " view has no" : " view has", advice_when_empty(arguments));
}

static void say_what_was_written(const StackSet *set, const char *path)
{
    const Quantity *quantity = &set->quantities[set->weight];
    gint64 total = stack_set_total(set);
    Phrase amount = g_str_equal(quantity->unit, "nanoseconds") ? phrase_duration(total)
                    : g_str_equal(quantity->unit, "bytes")     ? phrase_bytes(total)
                                                               : phrase_count(total);
    if (!g_str_equal(path, "-"))
        say("wrote the %s view, %s in all, to %s", set->view, amount.text, path);
}

gboolean viewer_export_stacks(const ViewerArguments *arguments, char **inputs, const char *path,
                              StacksWriter write, gboolean repeats_names, GError **error)
{
    int chosen = arguments->view ? choose_name("view", arguments->view, &weighings->name,
                                               WEIGHING_COUNT, sizeof *weighings, error)
                                 : 0;
    if (chosen < 0 || !check_labels(arguments, error))
        return FALSE;
    g_autoptr(Profile) profile = profile_to_pass_on(arguments);
    g_autoptr(StackSet) set =
        read_stacks(arguments, arguments->view ? &weighings[chosen] : NULL, inputs, profile, error);
    g_auto(Draft) draft = {0};
    if (!set || !check_not_empty(set, arguments, inputs, error) ||
        !stack_set_check_size(set, repeats_names, error) || !draft_open(&draft, path, error))
        return FALSE;
    write(set, draft.file);
    if (!draft_commit(&draft, error))
        return FALSE;
    say_profile_warnings(profile, set->topic);
    say_what_was_written(set, path);
    return TRUE;
}

/* Gives the events and batches of all the kinds that are to be shown. */
static gboolean choose_kinds(const ViewerArguments *arguments, EventSet *topic, unsigned *batches,
                             GError **error)
{
    int chosen = arguments->view ? choose_name("view", arguments->view, &timeline_kinds->name,
                                               TIMELINE_KIND_COUNT, sizeof *timeline_kinds, error)
                                 : 0;
    if (chosen < 0)
        return FALSE;
    for (int i = 0; i < TIMELINE_KIND_COUNT; i++) {
        const TimelineKind *kind = &timeline_kinds[i];
        gboolean is_of_process = arguments->threads && (kind->batch & BATCH_PAUSE);
        if (arguments->view ? i != chosen : is_of_process)
            continue;
        if (is_of_process)
            return fail(error, "collections are of whole processes, so --thread cannot be applied");
        *topic |= kind->event;
        *batches |= kind->batch;
    }
    return TRUE;
}

gboolean viewer_export_timeline(const ViewerArguments *arguments, char **inputs, const char *path,
                                GError **error)
{
    Criteria criteria;
    EventSet topic = 0;
    unsigned batches = 0;
    g_auto(Draft) draft = {0};
    if (!parse_criteria(arguments, &criteria, error) ||
        !choose_kinds(arguments, &topic, &batches, error) || !draft_open(&draft, path, error))
        return FALSE;
    g_autoptr(Profile) profile = profile_to_pass_on(arguments);
    g_autoptr(ChromeTimeline) timeline = chrome_timeline_new(profile, draft.file);
    g_autoptr(Selection) selection =
        selection_new(&criteria, profile, chrome_timeline_sink(timeline, batches));
    EventSink sink = selection_sink(selection);
    sink.wants_thread_names = sink.wants_every_time = sink.picks_processes = TRUE;
    for (char **input = inputs; *input; input++) {
        if (!query_read_files((char *[]){*input, NULL}, profile, &sink, error))
            return FALSE;
        chrome_timeline_end_input(timeline);
    }
    if (!check_selection(selection, topic, error))
        return FALSE;
    gint64 count = chrome_timeline_finish(timeline, topic);
    say_profile_warnings(profile, topic);
    if (!profile_check_events(profile, topic, "the timeline", error))
        return FALSE;
    if (count == 0)
        return fail(error, "%s: nothing is exported, since the timeline has no events%s", inputs[0],
                    advice_when_empty(arguments));
    if (!draft_commit(&draft, error))
        return FALSE;
    if (!g_str_equal(path, "-"))
        say("wrote %s to %s", phrase_counted(count, "event").text, path);
    if (count > EVENTS_FOR_A_BROWSER)
        say("warning: a browser may not open so many events; --view, --thread, --from and --until "
            "choose fewer");
    return TRUE;
}
