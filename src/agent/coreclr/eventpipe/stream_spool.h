/* A session's stream on its way into a spool. */
#pragma once

#include "agent/core/os/descriptor.h"
#include "agent/core/trace/handover.h"
#include "format/nettrace/eventpipe.h"
#include "format/nettrace/spool_name.h"

typedef struct {
    NettraceSpool name;
    SpoolPlace place;
    Descriptor file;
    Descriptor stream;
    EventPipeSession session;
    const char *failure; /* why the rest of the stream is dropped; NULL while it is kept */
} StreamSpool;

/* Creates the file and locks it. On failure, sets `failure`. */
bool stream_spool_create(StreamSpool *spool, NettraceSpool name, const char *folder);
/* On failure, sets `failure`. */
bool stream_spool_start(StreamSpool *spool, EventPipeConfig config);
/* Moves all that has arrived, and never waits for more. False once the stream has ended. After a
 * failure the stream is still read, because the runtime waits for that as it exits. */
bool stream_spool_copy(StreamSpool *spool);
/* Closes the file and the stream, and with `discards` removes the file. */
void stream_spool_close(StreamSpool *spool, bool discards);
