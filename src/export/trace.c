/* The export of a trace, with the spools that were left beside it, as one compressed trace. */
#include "base/draft.h"
#include "base/error.h"
#include "base/phrase.h"
#include "base/plain.h"
#include "export/export.h"
#include "read/trace/reader.h"
#include "write/trace_writer.h"

#include <string.h>
#include <sys/stat.h>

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
    /* A copy of a damaged trace would look whole. */
    if (done && profile->losses)
        return fail(error, "%s; a damaged trace is not copied",
                    g_array_index(profile->remarks, Remark, 0).text);
    return done;
}

static gboolean commit_copy(Draft *draft, GError **error)
{
    struct stat copy;
    if (stat(draft->draft_path, &copy) != 0)
        return fail_errno(error, draft->path);
    if (!draft_commit(draft, error))
        return FALSE;
    say("wrote one compressed trace, %s, to %s", phrase_bytes(copy.st_size).text, draft->path);
    return TRUE;
}

static gboolean write_trace(const Export *export, GError **error)
{
    if (export->inputs[1])
        return fail_usage(error, "--to jwk takes one trace");
    g_auto(Draft) draft = {0};
    g_autoptr(GError) cause = NULL;
    if (!draft_open(&draft, export->path, error))
        return FALSE;
    draft.widest_mode = TRACE_FILE_MODE;
    if (copy_trace(export->inputs[0], export->sources.profile, draft.draft_path, &cause))
        return commit_copy(&draft, error);
    /* The draft's name would mean nothing to the user. */
    return g_str_has_prefix(cause->message, draft.draft_path)
               ? fail(error, "%s%s", export->path, cause->message + strlen(draft.draft_path))
               : fail(error, "%s", cause->message);
}

const ExportFormat jwk_export = {
    .name = "jwk",
    .help = "one compressed trace, with any spools that were left beside it",
    .write = write_trace,
    .file = &trace_file,
    .needs_path = TRUE,
};
