/* Hands out chunks in a shared mapping of the spool file, so that what a thread has committed
 * survives the death of the process. A mapped slot is used again and again: either `record` empties
 * it from outside, or its contents are appended to the file. Each call takes the agent's lock. */
#pragma once

#include "agent/core/options.h"
#include "format/trace.h"

bool spool_open(const AgentOptions *options);
/* An open chunk with at least `payload` bytes; the process is filled in. NULL once stopped. */
ChunkHeader *spool_acquire(ChunkLabel label, size_t payload);
/* The caller has done with the chunk, which may be NULL. */
void spool_retire(ChunkHeader *chunk);
/* Seals every chunk, those of running threads too, and marks the file finished. Recording must have
 * been stopped. The chunks stay writable, but no longer reach the file. */
void spool_finish(void);
/* After that, once no thread writes: unmaps the chunks and closes the file. */
void spool_release(void);
