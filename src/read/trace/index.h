/* Finds the chunks of a trace, and of the spools that its recorder left, and puts them in the order
 * in which they are read. Damage is stepped over, and noted in the profile with its byte offset. */
#pragma once

#include "format/trace/container.h"
#include "read/input.h"

typedef struct {
    char *name;
    int fd;
    gboolean is_live;
} TraceFile;

typedef struct {
    ChunkLabel label;
    const TraceFile *file;
    guint64 offset;
    guint32 size;
    gboolean is_sealed;
    ChunkHeader *copy; /* of a chunk that a running process may yet change */
    gboolean is_bare;  /* a piece of a spool of .NET, with no header of a chunk */
} ChunkEntry;

typedef struct {
    GPtrArray *files;
    /* ChunkEntry, by process, kind, thread and sequence; of duplicates, what earlier parts had of
     * it and then the fullest. */
    GArray *entries;
    gboolean has_spools;
} TraceIndex;

TraceIndex *trace_index_new(const Input *input, GError **error);
void trace_index_free(TraceIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceIndex, trace_index_free)

/* False unless all `size` bytes were read. */
gboolean trace_file_read(const TraceFile *file, void *bytes, size_t size, guint64 offset);
