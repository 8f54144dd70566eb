#include "read/trace/nettrace.h"

#include "format/nettrace/spool_state.h"
#include "format/trace/parts.h"
#include "read/nettrace/process.h"

#include <unistd.h>

/* The piece that was last read, of any stream. */
typedef struct {
    ChunkLoader *loader;
    const ChunkEntry *entry;
    ByteCursor bytes;
} Loaded;

/* One stream. A missing piece is left out and a damaged one is zeros; the walk steps over both. */
typedef struct {
    NettraceSource source;
    Loaded *loaded;
    GPtrArray *entries;
    gboolean is_live;
} Pieces;

static void free_pieces(void *data)
{
    Pieces *pieces = data;
    g_free((char *)pieces->source.name);
    g_ptr_array_unref(pieces->entries);
    g_free(pieces);
}

static ByteCursor load_piece(const Pieces *pieces, guint number)
{
    Loaded *loaded = pieces->loaded;
    Lanes lanes;
    if (loaded->entry != pieces->entries->pdata[number]) {
        loaded->entry = pieces->entries->pdata[number];
        loaded->bytes = chunk_load(loaded->loader, loaded->entry, &lanes)
                            ? bytes_of(lanes.bytes[0], MIN(lanes.length[0], NETTRACE_PIECE_SIZE))
                            : (ByteCursor){0};
    }
    return loaded->bytes;
}

static gsize read_pieces(void *state, void *bytes, gsize size, guint64 offset)
{
    Pieces *pieces = state;
    memset(bytes, 0, size);
    for (gsize done = 0, step; done < size; done += step) {
        ByteCursor piece = load_piece(pieces, (guint)((offset + done) / NETTRACE_PIECE_SIZE));
        gsize within = (offset + done) % NETTRACE_PIECE_SIZE;
        step = MIN(size - done, NETTRACE_PIECE_SIZE - within);
        if (within < bytes_left(piece))
            memcpy((guint8 *)bytes + done, piece.next + within,
                   MIN(step, bytes_left(piece) - within));
    }
    return size;
}

/* Takes the entries of one stream, and returns the first of the next. */
static const ChunkEntry *gather(Pieces *pieces, Profile *profile, const ChunkEntry *entry,
                                const ChunkEntry *end)
{
    const ChunkLabel *first = &entry->label;
    guint64 due = 0;
    for (; entry < end && chunks_share_stream(first, &entry->label); entry++) {
        /* Two snapshots in one millisecond are the same walk of the heap. */
        if (entry->label.base_ns != first->base_ns)
            continue;
        pieces->is_live |= entry->is_bare && entry->file->is_live;
        if (entry->label.sequence > due)
            chunk_note_loss(profile, entry, "the data before this chunk is missing");
        if (entry->label.sequence >= due)
            g_ptr_array_add(pieces->entries, (void *)entry);
        due = (guint64)entry->label.sequence + 1;
    }
    guint last = pieces->entries->len - 1;
    pieces->source.size =
        (guint64)last * NETTRACE_PIECE_SIZE + bytes_left(load_piece(pieces, last));
    return entry;
}

static void remark_on_cut(const NettraceContext *context, const Pieces *pieces, gint64 pid)
{
    Profile *profile = context->input->profile;
    const CommandEnd *end = context->command_end;
    const char *missing = "its last tenth of a second or so is missing";
    if (pieces->is_live)
        profile_loss(profile,
                     "process %" G_GINT64_FORMAT " is still running; this is what it has recorded "
                     "so far",
                     pid);
    else if (end->signal && end->pid == pid)
        profile_loss(profile, "process %" G_GINT64_FORMAT " was ended by signal %d (%s); %s", pid,
                     end->signal, g_strsignal(end->signal), missing);
    else
        profile_loss(profile,
                     "process %" G_GINT64_FORMAT
                     " has no end: it was killed or crashed, and %s, or "
                     "its trace was cut short",
                     pid, missing);
}

gint64 trace_nettrace_read(const NettraceContext *context, const ChunkEntry *entries, guint count)
{
    const Input *input = context->input;
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func(free_pieces);
    Loaded loaded = {context->loader};
    ClrProcess *process = NULL;
    for (const ChunkEntry *next = entries; next < entries + count;) {
        const ChunkEntry *first = next;
        Pieces *pieces = g_new(Pieces, 1);
        *pieces = (Pieces){{NULL, 0, read_pieces, pieces}, &loaded, g_ptr_array_new()};
        g_ptr_array_add(streams, pieces);
        next = gather(pieces, input->profile, first, entries + count);
        guint64 start_ns = first->label.base_ns - MIN(context->origin_ns, first->label.base_ns);
        ClrStream stream = {.settings = first->label.position,
                            .start_ns = (gint64)MIN(start_ns, LARGEST_AMOUNT)};
        if (nettrace_stream_open(&pieces->source, 0, &stream.stream) != NETTRACE_HEADER_INTACT) {
            chunk_note_loss(input->profile, first,
                            "a stream of .NET lacks its start, and is left out");
            continue;
        }
        gint64 pid = stream.stream.header.pid;
        pieces->source.name =
            g_strdup_printf("%s, the stream of process %" G_GINT64_FORMAT, input->name, pid);
        /* Its id was used again. */
        if (process && !(stream.settings & NETTRACE_IS_EXTRA))
            clr_process_finish(g_steal_pointer(&process));
        if (!process)
            process = context->recorded_by_agent
                          ? clr_process_join(input, context->recorded_by_agent)
                          : clr_process_new(input, pid);
        if (clr_process_add(process, &stream).is_cut)
            remark_on_cut(context, pieces, pid);
    }
    return process ? clr_process_finish(process) : 0;
}
