#include "read/trace_remarks.h"

#include "model/phrase.h"

#include <string.h>

struct TraceRemarks {
    const Input *input;
    GHashTable *patterns; /* pattern -> non-NULL if it matched in any process */
};

TraceRemarks *trace_remarks_new(const Input *input)
{
    TraceRemarks *remarks = g_new(TraceRemarks, 1);
    *remarks = (TraceRemarks){input, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return remarks;
}

static void remark_on_ending(const TraceProcess *process, const char *who,
                             const CommandEnd *command_end, gboolean is_running)
{
    Profile *profile = process->input->profile;
    if (process->trouble)
        profile_loss(profile, "%s stopped recording early: %s", who, process->trouble);
    else if (process->has_ended && process->ending != ENDING_ORDERLY)
        profile_loss(profile,
                     "%s exited without shutting its runtime down, as after an unhandled "
                     "exception; everything up to then is recorded",
                     who);
    else if (process->has_ended)
        return;
    else if (is_running)
        profile_loss(profile, "%s is still running; this is what it has recorded so far", who);
    else if (process->has_lost_data)
        profile_loss(profile, "%s has no end in what could be read", who);
    else if (command_end->signal && command_end->pid == process->process->pid)
        profile_loss(profile, "%s was ended by signal %d (%s); everything up to then is recorded",
                     who, command_end->signal, g_strsignal(command_end->signal));
    else
        profile_loss(profile, "%s was killed or crashed; everything up to then is recorded", who);
}

static void remark_on_filters(TraceRemarks *remarks, const TraceProcess *process)
{
    g_autoptr(GString) rules = g_string_new(NULL);
    for (guint i = 0; i < process->filters->len; i++) {
        const TraceFilter *filter = &g_array_index(process->filters, TraceFilter, i);
        g_string_append_printf(rules, "%s%s %s", i ? ", " : "",
                               filter->includes ? "include" : "exclude", filter->pattern);
        if (!g_hash_table_lookup(remarks->patterns, filter->pattern))
            g_hash_table_insert(remarks->patterns, g_strdup(filter->pattern),
                                filter->has_matched ? remarks : NULL);
    }
    if (rules->len)
        profile_remark(process->input->profile, REMARK_NOTE, TOPIC_CALLS,
                       "Calls were filtered (%s): a method left out is part of its caller.",
                       rules->str);
}

static void remark_on_calls(const TraceProcess *process, const char *who)
{
    Profile *profile = process->input->profile;
    profile_remark(profile, REMARK_NOTE, TOPIC_CALLS,
                   "Not counted: intrinsics (such as String.Length and Math.Max) and the runtime's "
                   "stubs. Generic code shared by reference types is one row, with T_REF.");
    if (process->has_ticked_calls)
        profile_remark(
            profile, REMARK_NOTE, EVENT_CALLS,
            "Where calls came by the million, their times were sampled every %s, so "
            "times of a few ms or less are rough; `record --exact-times` times each call.",
            phrase_duration(process->tick_ns).text);
    guint uncounted = g_hash_table_size(process->uncounted);
    if (uncounted)
        profile_remark(profile, REMARK_WARNING, TOPIC_CALLS,
                       "%s ran %s from precompiled images, and calls of those are not counted; %s",
                       who, phrase_counted(uncounted, "method").text,
                       process->flags & PROCESS_KEEPS_PRECOMPILED
                           ? "keep-precompiled asked for that"
                           : "start Mono with -O=-aot to count them");
    if (process->flags & PROCESS_INTERPRETED)
        profile_remark(profile, REMARK_WARNING, TOPIC_CALLS,
                       "%s ran in Mono's interpreter, which does not report the calls that it "
                       "inlines, so counts may be low; --interp=-inline turns that off",
                       who);
    if (process->depth_limit)
        profile_remark(profile, REMARK_WARNING, EVENT_CALLS,
                       "calls deeper than %s were left out, as calldepth asked",
                       phrase_counted(process->depth_limit, "frame").text);
}

void trace_remarks_add_process(TraceRemarks *remarks, const TraceProcess *process,
                               const CommandEnd *command_end, gboolean is_running)
{
    Profile *profile = process->input->profile;
    g_autofree char *who = process->process->pid
                               ? g_strdup_printf("process %" G_GINT64_FORMAT, process->process->pid)
                               : g_strdup("a process");
    remark_on_ending(process, who, command_end, is_running);
    if (process->unnamed_count)
        profile_loss(profile, "%s has %s whose names are missing", who,
                     phrase_counted(process->unnamed_count, "method").text);
    if (process->events & TOPIC_CALLS) {
        remark_on_calls(process, who);
        remark_on_filters(remarks, process);
    }
    if (process->flags & PROCESS_INTERPRETED)
        profile_remark(profile, REMARK_NOTE, EVENT_JIT,
                       "Under the interpreter, a compile is the translation of a method for it.");
}

void trace_remarks_finish(TraceRemarks *remarks)
{
    GHashTableIter patterns;
    g_hash_table_iter_init(&patterns, remarks->patterns);
    for (void *pattern, *matched; g_hash_table_iter_next(&patterns, &pattern, &matched);) {
        if (!matched)
            profile_remark(remarks->input->profile, REMARK_WARNING, TOPIC_CALLS,
                           "the pattern '%s' matched no method that ran", (char *)pattern);
    }
    g_hash_table_unref(remarks->patterns);
    g_free(remarks);
}
