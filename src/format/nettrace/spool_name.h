/* A .nettrace as a spool has no header of ours, so its name says whose it is:
 * RUN-SETTINGS-PID.KEY-ANYTHING.nettrace. */
#pragma once

#include "format/nettrace/stream.h"

typedef struct {
    uint64_t run;
    uint32_t settings;
    int pid;
    /* Tells apart processes with one id, as in two PID namespaces. Whoever writes a spool with a
     * key holds its lock. It is 0, and left out, if the runtime writes the file by itself. */
    uint64_t key;
} NettraceSpool;

typedef struct {
    char text[64];
} NettraceSpoolPrefix;

/* Adds what the standard streams of a process are, if it is sampled. `process` is its name in
 * /proc. */
uint32_t nettrace_settings_with_streams(uint32_t settings, const char *process);
/* Never 0. */
uint64_t nettrace_spool_new_key(void);
/* The key of its process in a trace. */
uint64_t nettrace_spool_process(const NettraceSpool *spool);
/* The settings for a stream that has only these of their events. */
uint32_t nettrace_settings_for_events(uint32_t settings, EventSet events, bool is_beside_agent);
/* The name up to its last dash, which is included. */
NettraceSpoolPrefix nettrace_spool_prefix(const NettraceSpool *spool);
/* From a path. False if it is no such spool. */
bool nettrace_spool_parse(const char *path, NettraceSpool *spool);
/* An agent that can write no more takes away its right to, which needs no room on the disk. */
void nettrace_spool_give_up(int fd);
bool nettrace_spool_is_given_up(int fd);
/* A runtime that found no program to run says so by the sticky bit, which has no other use here. */
void nettrace_spool_mark_no_program(int fd);
bool nettrace_spool_had_no_program(int fd);
/* Whether the file's last bytes are those that end a stream. */
bool nettrace_file_is_whole(int fd);
