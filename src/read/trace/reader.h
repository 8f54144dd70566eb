/* The reader of jitwick's own traces, finished or not. */
#pragma once

#include "format/trace/container.h"
#include "read/input.h"

gboolean trace_recognises(const guint8 *head, size_t size);
gboolean trace_read(const Input *input, GError **error);

typedef gboolean (*ChunkVisitor)(void *state, const ChunkLabel *label,
                                 const void *const lanes[CHUNK_LANES],
                                 const guint32 lengths[CHUNK_LANES], GError **error);
/* Hands over each undamaged chunk of the trace at `path`, decompressed and not decoded. */
gboolean trace_copy_chunks(const char *path, Profile *profile, ChunkVisitor visit, void *state,
                           GError **error);
