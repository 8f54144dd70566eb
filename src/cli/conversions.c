#include "cli/conversions.h"

#include "analyze/calls/method_totals.h"
#include "aot/file.h"
#include "base/draft.h"
#include "base/error.h"
#include "base/phrase.h"
#include "base/plain.h"
#include "cli/query.h"
#include "clr/assembly_match.h"
#include "format/aot/tokens.h"
#include "read/trace/reader.h"
#include "write/export/baseline_profile.h"
#include "write/export/counts_json.h"
#include "write/export/methods_txt.h"
#include "write/trace_writer.h"

static gboolean add_chunk(void *writer, const ChunkLabel *label,
                          const void *const lanes[CHUNK_LANES], const guint32 lengths[CHUNK_LANES],
                          GError **error)
{
    return trace_writer_add(writer, *label, lanes, lengths, error);
}

static gboolean copy_trace(const char *input, Profile *profile, const char *path, GError **error)
{
    TraceWriter *writer = trace_writer_new(path, 1, error);
    if (!writer)
        return FALSE;
    gboolean done = trace_copy_chunks(input, profile, add_chunk, writer, error) &&
                    trace_writer_finish(writer, error);
    trace_writer_free(writer);
    /* The copy would look whole. */
    if (done && profile->losses)
        return fail(error, "%s; a damaged trace is not copied",
                    g_array_index(profile->remarks, Remark, 0).text);
    return done;
}

gboolean convert_to_trace(const Export *export, GError **error)
{
    if (export->inputs[1])
        return fail_usage(error, "--to jwk takes one trace");
    g_auto(Draft) draft = {0};
    g_autoptr(GError) cause = NULL;
    if (!draft_open(&draft, export->path, error))
        return FALSE;
    draft.widest_mode = TRACE_FILE_MODE;
    if (copy_trace(export->inputs[0], export->sources.profile, draft.draft_path, &cause))
        return draft_commit(&draft, error);
    /* The draft's name would mean nothing to the user. */
    return g_str_has_prefix(cause->message, draft.draft_path)
               ? fail(error, "%s%s", export->path, cause->message + strlen(draft.draft_path))
               : fail(error, "%s", cause->message);
}

gboolean convert_to_aot_profile(const Export *export, GError **error)
{
    g_autoptr(GPtrArray) methods = sources_read_methods(&export->sources, export->inputs, error);
    if (!methods)
        return FALSE;
    g_auto(AotProfile) out = {0};
    g_autofree char *omissions = aot_identities_to_profile(methods, &out);
    if (out.counts[AOT_METHOD] == 0)
        return fail(error, "%s: it has no method that an AOT profile can hold%s", export->inputs[0],
                    omissions);
    if (!aot_file_write(&out, NULL, export->path, error))
        return FALSE;
    say_profile_warnings(export->sources.profile, EVENT_JIT);
    say("wrote %s to %s%s", phrase_counted((gint64)out.counts[AOT_METHOD], "method").text,
        output_name(export->path), omissions);
    return TRUE;
}

/* A profile has names in place of tokens. Returns whether this one is in today's assembly. */
static gboolean add_by_name(AotTokens *tokens, const MethodIdentity *method, const Sources *sources)
{
    Assembly *assembly = assembly_set_find(sources->assemblies, method->type->image, NULL);
    const MethodIdentity *found =
        assembly ? assembly_method(assembly, assembly_find_method(assembly, method)) : NULL;
    if (found)
        aot_tokens_add(tokens, found);
    return found != NULL;
}

static void announce_tokens(const char *path)
{
    say("Creating output file: %s", path);
}

gboolean convert_to_aot_tokens(const Export *export, GError **error)
{
    g_autoptr(GPtrArray) methods = sources_read_methods(&export->sources, export->inputs, error);
    if (!methods)
        return FALSE;
    AotTokens tokens = {0};
    guint unresolved = 0;
    for (guint i = 0; i < methods->len; i++) {
        const MethodIdentity *method = methods->pdata[i];
        if (method->token)
            aot_tokens_add(&tokens, method);
        else if (aot_judge_method(method) == AOT_HELD)
            unresolved += !add_by_name(&tokens, method, &export->sources);
    }
    say_profile_warnings(export->sources.profile, EVENT_JIT);
    gboolean done =
        (tokens.images || fail(error, "%s: no method has a token; a profile needs --assemblies",
                               export->inputs[0])) &&
        (aot_tokens_write(&tokens, export->path, announce_tokens) ||
         fail_errno(error, export->path));
    if (done && unresolved)
        say("warning: left out %s that --assemblies does not have",
            phrase_counted(unresolved, "method").text);
    aot_tokens_clear(&tokens);
    return done;
}

gboolean convert_to_methods_txt(const Export *export, GError **error)
{
    g_auto(MethodsTxt) log;
    methods_txt_start(&log, export->sources.profile);
    if (!query_read_files(export->inputs, export->sources.profile, &log.sink, error))
        return FALSE;
    g_autoptr(GString) text = methods_txt_finish(&log);
    say_profile_warnings(export->sources.profile, EVENT_JIT);
    return text->len ? write_file(export->path, text->str, text->len, error)
                     : fail(error, "%s: it has no timed compiles; record a trace with `-e jit`",
                            export->inputs[0]);
}

static gboolean read_totals(const Export *export, MethodTotals *totals, GError **error)
{
    Profile *profile = export->sources.profile;
    method_totals_start(totals, profile, export->startup_ns);
    if (!query_read_files(export->inputs, profile, &totals->sink, error))
        return FALSE;
    say_profile_warnings(profile, TOPIC_CALLS);
    if (!(profile->events & TOPIC_CALLS))
        return fail(error, "%s: it has no counts; record a trace with `-e counts`",
                    export->inputs[0]);
    for (guint id = 0; id < totals->methods->len; id++) {
        if (g_array_index(totals->methods, MethodTotal, id).calls > 0)
            return TRUE;
    }
    return fail(error, "%s: it has no calls; record for longer, or with a wider --include",
                export->inputs[0]);
}

gboolean convert_to_counts_json(const Export *export, GError **error)
{
    g_auto(MethodTotals) totals;
    if (!read_totals(export, &totals, error))
        return FALSE;
    g_autoptr(GString) text = counts_json_make(export->sources.profile->symbols, totals.methods);
    return write_file(export->path, text->str, text->len, error);
}

gboolean convert_to_baseline_profile(const Export *export, GError **error)
{
    g_auto(MethodTotals) totals;
    if (!read_totals(export, &totals, error))
        return FALSE;
    g_auto(BaselineProfile) profile =
        baseline_profile_make(export->sources.profile->symbols, totals.methods, export->hot_calls);
    if (profile.rules == 0)
        return fail(error, "%s: it has no calls of Java methods", export->inputs[0]);
    if (export->startup_ns && totals.has_unplaced)
        return fail(error,
                    "--startup needs the times in a trace of Java, and counts in JSON have none");
    if (!write_file(export->path, profile.text->str, profile.text->len, error))
        return FALSE;
    if (totals.has_unplaced)
        say("warning: the end of start-up is not known, so all calls are taken to be in it; see "
            "--startup and `jitwick ctl PID mark`");
    if (profile.unwritable)
        say("warning: left out %s that no rule can name",
            phrase_counted(profile.unwritable, "method").text);
    say("wrote %s, %s of them hot, to %s", phrase_counted(profile.rules, "method").text,
        phrase_count(profile.hot).text, output_name(export->path));
    return TRUE;
}
