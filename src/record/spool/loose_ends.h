/* Follows the chunks of a process on their way into a trace, and keeps track of what a cut there
 * would leave unfinished: open frames, a heap snapshot, and methods whose names come late. */
#pragma once

#include "format/trace/container.h"
#include "format/trace/records.h"

#include <glib.h>

typedef struct LooseEnds LooseEnds;

LooseEnds *loose_ends_new(void);
void loose_ends_free(LooseEnds *ends);
void loose_ends_note_names(LooseEnds *ends, RecordCursor records);
/* Chunks of calls and of the heap must come whole, once and in order. Chunks of records may come
 * again. */
void loose_ends_note_chunk(LooseEnds *ends, const ChunkHeader *chunk);

gboolean loose_ends_awaits_names(const LooseEnds *ends);
gboolean loose_ends_has_half_a_snapshot(const LooseEnds *ends);
guint loose_ends_snapshot_count(const LooseEnds *ends);
/* Of guint32, outermost first: the methods that are open after a thread's next chunk of calls. */
GArray *loose_ends_frames_after(const LooseEnds *ends, const ChunkHeader *chunk);
