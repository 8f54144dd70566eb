/* Hands out chunks in a shared mapping of the spool file, so that what a thread has committed
 * survives the death of the process. A mapped slot is used again and again: either `record` empties
 * it from outside, or its contents are appended to the file. None of this is for a signal
 * handler; see spares.h. */
#pragma once

#include "agent/core/trace/spool_file.h"

bool spool_open(const AgentOptions *options);
/* An open chunk with at least `payload` bytes; the process is filled in. NULL once stopped. */
ChunkHeader *spool_acquire(ChunkLabel label, size_t payload);
/* The same in two steps. The first is under the spool's lock, and gives a free chunk. The second is
 * under either lock. */
ChunkHeader *spool_take_slot(size_t payload);
void spool_open_slot(ChunkHeader *chunk, ChunkLabel label);
/* The caller has done with the chunk, which may be NULL. */
void spool_retire(ChunkHeader *chunk);
/* Seals every chunk, those of running threads too, and marks the file finished. Recording must have
 * been stopped. The chunks stay writable, but no longer reach the file. */
void spool_finish(void);
/* Hands over the mapping of a chunk that a thread may still be writing, for a later
 * spool_file_unmap. Call it after spool_finish, under the spool's lock. */
SpoolRegion spool_leave_mapped(const ChunkHeader *chunk);
/* Last of all: unmaps the other chunks and closes the file. */
void spool_release(void);
