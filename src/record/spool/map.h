/* The chunks of a spool, as seen from outside while its agent goes on writing. */
#pragma once

#include "format/trace/container.h"

#include <glib.h>

typedef struct SpoolMap SpoolMap;

typedef struct {
    gsize offset;
    ChunkLabel label;
    gboolean is_open;
    ChunkHeader *copy; /* NULL until spool_map_copy */
} SpoolChunk;

/* NULL if the file is not a spool of this run, or not yet: its agent may be starting. `path`
 * names it in messages. */
SpoolMap *spool_map_open(const char *path, const char *open_path, guint64 run);
void spool_map_free(SpoolMap *map);
gboolean spool_map_owner_lives(const SpoolMap *map);

/* Of SpoolChunk: all that were in use at one moment, by kind, thread and sequence. */
GArray *spool_map_list(SpoolMap *map, GError **error);
/* Valid until the next listing. Only a sealed chunk stays as it is. */
const ChunkHeader *spool_map_chunk(const SpoolMap *map, const SpoolChunk *chunk);
/* False if the agent has meanwhile put it elsewhere. */
gboolean spool_map_copy(const SpoolMap *map, SpoolChunk *chunk);
/* Lets the agent fill a sealed chunk again. With `returns_space`, one that it will never fill again
 * goes back to the file system. */
void spool_map_release(SpoolMap *map, const SpoolChunk *chunk, gboolean returns_space);
