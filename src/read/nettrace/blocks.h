/* The blocks of a .nettrace, in versions 4 to 6 (NetTraceFormat.md in microsoft/perfview). */
#pragma once

#include "format/nettrace/stream.h"
#include "read/nettrace/fields.h"

typedef struct {
    const char *name; /* for messages */
    guint64 size;
    /* Returns how many bytes it got. */
    gsize (*read)(void *state, void *bytes, gsize size, guint64 offset);
    void *state;
} NettraceSource;

typedef struct {
    const NettraceSource *source;
    guint64 start;
    NettraceHeader header;
} NettraceStream;

/* Numbered as in version 6. */
typedef enum {
    BLOCK_END = 0,
    BLOCK_EVENTS = 2,
    BLOCK_METADATA = 3,
    BLOCK_SEQUENCE_POINT = 4,
    BLOCK_STACKS = 5,
    BLOCK_THREADS = 6,
    BLOCK_ENDED_THREADS = 7,
    /* These two are no blocks: they say what was found where a block should be. */
    BLOCK_CUT = 256,
    BLOCK_DAMAGED,
} BlockKind;

typedef struct {
    BlockKind kind;
    guint64 end;       /* where the next block starts, or the next stream */
    ByteCursor fields; /* they point into the buffer of nettrace_block_at */
} NettraceBlock;

NettraceHeaderState nettrace_stream_open(const NettraceSource *source, guint64 start,
                                         NettraceStream *stream);
NettraceBlock nettrace_block_at(const NettraceStream *stream, guint64 offset, GArray *buffer);
