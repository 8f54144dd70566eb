/* The file that a process records into: its name, its lock and its space. Callers hold the spool's
 * lock. A failure after opening stops the recording. */
#pragma once

#include "agent/core/options/options.h"
#include "agent/core/trace/fault_guard.h"
#include "format/trace/container.h"

typedef struct {
    uint64_t offset;
    size_t size;
    void *bytes; /* NULL on failure */
    GuardedMapping *guard;
} SpoolRegion;

/* On failure, tells the user why. */
bool spool_file_open(const AgentOptions *options);
const char *spool_file_path(void);
/* Maps `size` more bytes of the file. They are reserved on the disk already. */
SpoolRegion spool_file_extend(size_t size);
bool spool_file_append(const void *bytes, size_t size);
/* Swaps private memory in under the region, so that its writer can go on without reaching the
 * file. Returns another mapping of the same part of the file. */
SpoolRegion spool_file_detach(const SpoolRegion *region);
/* Maps whatever is reserved and unused; a chunk header always fits. */
SpoolRegion spool_file_take_rest(void);
void spool_file_mark_finished(void);
void spool_file_unmap(const SpoolRegion *region);
/* Its lock goes once its regions are unmapped too. */
void spool_file_close(void);
