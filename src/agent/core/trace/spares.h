/* Chunks for signal handlers, which must not wait for the disk. The keeper makes them ahead of
 * time, and passes on the ones that handlers have filled. */
#pragma once

#include "format/trace/container.h"

/* Keeps at least `count` chunks with this payload ready from now on. Under no lock. */
void spares_keep(size_t payload, size_t count);
/* For the keeper's chores. */
void spares_restock(void);
/* After a recording. */
void spares_release(void);

/* These two are spool_acquire and spool_retire for a signal handler. The payload is a power of two,
 * and the chunk may have more. It is NULL if none is ready; more are then kept in future. */
ChunkHeader *spares_acquire(ChunkLabel label, size_t payload);
void spares_retire(ChunkHeader *chunk);
