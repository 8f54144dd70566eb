/* Loads a chunk: reads it, verifies its seal and decompresses it. */
#pragma once

#include "read/trace/index.h"

typedef struct {
    const guint8 *bytes[CHUNK_LANES]; /* aligned; a zero word follows lane 1 */
    size_t length[CHUNK_LANES];
} Lanes;

typedef struct ChunkLoader ChunkLoader;

ChunkLoader *chunk_loader_new(Profile *profile);
void chunk_loader_free(ChunkLoader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChunkLoader, chunk_loader_free)

/* The lanes last until the next load. With `lanes` NULL, it only verifies. A failure is noted. */
gboolean chunk_load(ChunkLoader *loader, const ChunkEntry *entry, Lanes *lanes);
/* Notes a loss in the profile, with the place of the chunk. */
void chunk_note_loss(Profile *profile, const ChunkEntry *entry, const char *what);
