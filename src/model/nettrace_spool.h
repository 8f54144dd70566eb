/* A .nettrace as a spool. The runtime writes it, and its name says the rest. */
#pragma once

#include "format/nettrace.h"

/* Of the run, the settings and the process; the runtime fills in a process of "{pid}". */
#define NETTRACE_SPOOL_FORMAT "%016llx-%x-%s" NETTRACE_SUFFIX

typedef struct {
    uint64_t run;
    uint32_t settings;
    int pid;
} NettraceSpool;

/* From a path. False if it is no such spool. */
bool nettrace_spool_parse(const char *path, NettraceSpool *spool);
/* `fd` is open for reading only. */
bool nettrace_spool_is_being_written(const NettraceSpool *spool, int fd);
/* The label of its first chunk. False until its header has been written. */
bool nettrace_spool_label(const NettraceSpool *spool, int fd, ChunkLabel *label);
