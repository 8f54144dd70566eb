#include "base/error.h"
#include "read/trace/chunk.h"
#include "read/trace/reader.h"

#include <unistd.h>

/* The names of a process come first, so that a truncated copy still has them. */
static gboolean copy_indexed(const TraceIndex *index, Profile *profile, ChunkVisitor visit,
                             void *state, GError **error)
{
    g_autoptr(ChunkLoader) loader = chunk_loader_new(profile);
    for (guint i = 0; i < index->entries->len; i++) {
        const ChunkEntry *entry = &g_array_index(index->entries, ChunkEntry, i);
        Lanes lanes;
        if (!chunk_load(loader, entry, &lanes) || entry->label.kind == CHUNK_PADDING)
            continue;
        if (!visit(state, &entry->label, (const void *[]){lanes.bytes[0], lanes.bytes[1]},
                   (guint32[]){(guint32)lanes.length[0], (guint32)lanes.length[1]}, error))
            return FALSE;
    }
    return TRUE;
}

gboolean trace_copy_chunks(const char *path, Profile *profile, ChunkVisitor visit, void *state,
                           GError **error)
{
    Input input = {.profile = profile};
    if (!input_open(path, &input, error))
        return FALSE;
    guint8 head[sizeof(TraceHeader) + sizeof(ChunkHeader)];
    ssize_t size = pread(input.fd, head, sizeof head, 0);
    g_autoptr(TraceIndex) index = NULL;
    if (size > 0 && trace_recognises(head, (size_t)size))
        index = trace_index_new(&input, error);
    else
        fail(error, "%s: not a jitwick trace", input.name);
    close(input.fd);
    return index && copy_indexed(index, profile, visit, state, error);
}
