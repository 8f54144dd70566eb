#include "agent/core/record_stream.h"

#include "agent/core/clock.h"
#include "agent/core/spool.h"
#include "agent/core/status.h"

enum {
    FIRST_CAPACITY = 2 << 10,
    USUAL_CAPACITY = 32 << 10,
    ROOM_FOR_LAST_RECORDS = 256,
};

static bool next_chunk(RecordStream *stream, size_t needed)
{
    size_t capacity = stream->chunk ? USUAL_CAPACITY : FIRST_CAPACITY;
    while (capacity < needed)
        capacity *= 2;
    ChunkLabel label = {.kind = (uint16_t)stream->kind,
                        .thread = stream->thread,
                        .sequence = stream->sequence,
                        .base_ns = clock_ns()};
    ChunkHeader *chunk = spool_acquire(label, capacity);
    if (!chunk)
        return false;
    /* Retiring can fail and write a last record to this stream, so the new chunk goes in first. */
    ChunkHeader *full = stream->chunk;
    stream->chunk = chunk;
    stream->sequence++;
    stream->length = 0;
    stream->capacity = (uint32_t)capacity;
    spool_retire(full);
    return true;
}

static bool put(RecordStream *stream, size_t size, RecordTag tag, const Field *fields, size_t count)
{
    if (stream->length + size > stream->capacity)
        return false;
    record_encode((uint8_t *)(stream->chunk + 1) + stream->length, tag, fields, count);
    stream->length += (uint32_t)size;
    chunk_commit(stream->chunk, 0, stream->length);
    return true;
}

bool record_stream_add(RecordStream *stream, RecordTag tag, const Field *fields, size_t count)
{
    size_t size = record_size(fields, count);
    size_t needed = size + ROOM_FOR_LAST_RECORDS;
    if (stream->length + needed > stream->capacity && !next_chunk(stream, needed))
        return false;
    return status_is_recording() && put(stream, size, tag, fields, count);
}

void record_stream_add_last(RecordStream *stream, RecordTag tag, const Field *fields, size_t count)
{
    put(stream, record_size(fields, count), tag, fields, count);
}

void record_stream_close(RecordStream *stream)
{
    spool_retire(stream->chunk);
    stream->chunk = NULL;
    stream->length = stream->capacity = 0;
}
