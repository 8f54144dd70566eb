/* Writes traces of one chunk, in a folder that lasts as long as the tests. */
#pragma once

#include "base/folder.h"
#include "format/event_set.h"
#include "unit.h"
#include "write/trace_writer.h"

#include <unistd.h>

#define SCRATCH "scratch"

static inline int enter_new_folder(void **folder)
{
    *folder = g_dir_make_tmp(NULL, NULL);
    return *folder ? chdir(*folder) : -1;
}

static inline int remove_folder(void **folder)
{
    folder_remove(*folder);
    g_free(*folder);
    return 0;
}

/* The chunk is the last one, after that which describes its process. */
static inline void write_scratch_trace(ChunkLabel label, const void *const lanes[CHUNK_LANES],
                                       const guint32 lengths[CHUNK_LANES])
{
    Field process[] = {field_number(1), field_number(0), field_number(EVENT_CALLS | EVENT_HEAP)};
    guint8 record[64];
    record_encode(record, RECORD_PROCESS, process, FIELD_COUNT(process));
    TraceWriter *writer = trace_writer_new(SCRATCH, 1, NULL);
    assert_true(trace_writer_add(
        writer, (ChunkLabel){.process = 1, .kind = CHUNK_NAMES}, (const void *[]){record, NULL},
        (guint32[]){(guint32)record_size(process, FIELD_COUNT(process)), 0}, NULL));
    label.process = 1;
    assert_true(trace_writer_add(writer, label, lanes, lengths, NULL));
    assert_true(trace_writer_finish(writer, NULL));
    trace_writer_free(writer);
}
