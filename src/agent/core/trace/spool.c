#include "agent/core/trace/spool.h"

#include "agent/core/os/clock.h"
#include "agent/core/os/lock.h"
#include "agent/core/os/pages.h"
#include "agent/core/status.h"
#include "agent/core/trace/spool_file.h"
#include "format/hash.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

/* With more than this waiting, the recorder is far behind or dead. Chunks are then appended to the
 * file, which keeps the program's memory flat. */
enum {
    MOST_WAITING_BYTES = 16 << 20,
    MOST_WAITING_CHUNKS = 512,
};

static struct {
    uint64_t process; /* 0 unless there is a trace: counts can go to JSON alone */
    bool has_recorder;
    Pages slots; /* SpoolRegion: every slot */
    size_t slot_count;
    Pages retired; /* ChunkHeader *: the slots that no thread has */
    size_t retired_count;
    Pages packed;
} spool;

bool spool_open(const AgentOptions *options)
{
    uint64_t unique[] = {(uint64_t)getpid(), clock_ns(), (uint64_t)time(NULL), (uintptr_t)&spool};
    uint64_t key =
        options->process_key ? options->process_key : hash_bytes(unique, sizeof unique, 0) | 1;
    spool.process = spool_file_open(options) ? key : 0;
    spool.has_recorder = options->spool_folder != NULL;
    return spool.process != 0;
}

static ChunkHeader *reuse_slot(size_t size)
{
    ChunkHeader **retired = spool.retired.bytes;
    for (size_t i = spool.retired_count; i-- > 0;) {
        ChunkHeader *chunk = retired[i];
        if (chunk->size == size && chunk_state(chunk) == CHUNK_FREE) {
            retired[i] = retired[--spool.retired_count];
            return chunk;
        }
    }
    return NULL;
}

static ChunkHeader *add_slot(size_t size)
{
    size_t count = spool.slot_count + 1;
    if (!pages_reserve(&spool.slots, count * sizeof(SpoolRegion)) ||
        !pages_reserve(&spool.retired, count * sizeof(ChunkHeader *)))
        return NULL;
    SpoolRegion region = spool_file_extend(size);
    if (!region.bytes)
        return NULL;
    ((SpoolRegion *)spool.slots.bytes)[spool.slot_count++] = region;
    /* Takes the page faults here, where they are not charged to a method. */
    memset(region.bytes, 0, size);
    chunk_init(region.bytes, (uint32_t)size);
    return region.bytes;
}

ChunkHeader *spool_take_slot(size_t payload)
{
    if (!status_is_recording() || !spool.process)
        return NULL;
    size_t size = sizeof(ChunkHeader) + chunk_align(payload);
    ChunkHeader *chunk = reuse_slot(size);
    return chunk ? chunk : add_slot(size);
}

void spool_open_slot(ChunkHeader *chunk, ChunkLabel label)
{
    label.process = spool.process;
    chunk_open(chunk, &label);
}

ChunkHeader *spool_acquire(ChunkLabel label, size_t payload)
{
    if (!status_is_recording())
        return NULL;
    spool_lock();
    ChunkHeader *chunk = spool_take_slot(payload);
    if (chunk)
        spool_open_slot(chunk, label);
    spool_unlock();
    return chunk;
}

static bool recorder_keeps_up(void)
{
    ChunkHeader **retired = spool.retired.bytes;
    size_t bytes = 0;
    size_t chunks = 0;
    for (size_t i = 0; i < spool.retired_count; i++) {
        if (chunk_state(retired[i]) != CHUNK_FREE) {
            bytes += retired[i]->size;
            chunks++;
        }
    }
    return bytes < MOST_WAITING_BYTES && chunks < MOST_WAITING_CHUNKS;
}

static bool append_copy(const ChunkHeader *chunk)
{
    size_t size = chunk_packed_size(chunk->length[0], chunk->length[1]);
    if (!pages_reserve(&spool.packed, size))
        return false;
    const void *lanes[] = {chunk_lane(chunk, 0), chunk_lane(chunk, 1)};
    chunk_pack(spool.packed.bytes, chunk->label, lanes, chunk->length);
    return spool_file_append(spool.packed.bytes, size);
}

void spool_retire(ChunkHeader *chunk)
{
    if (!chunk || !status_is_recording())
        return;
    spool_lock();
    if (status_is_recording()) {
        /* Names stay ahead of the events that use them, so that a truncated file has them. */
        bool stays = spool.has_recorder ? recorder_keeps_up() : chunk->label.kind == CHUNK_NAMES;
        /* A death between the copy and the freeing leaves two chunks; readers drop one. */
        if (stays || !append_copy(chunk))
            chunk_seal(chunk);
        else
            chunk_set_state(chunk, CHUNK_FREE);
        ((ChunkHeader **)spool.retired.bytes)[spool.retired_count++] = chunk;
    }
    spool_unlock();
}

/* Unused space is sealed too, so that every byte of a finished trace is under a checksum. */
static void seal_as_padding(ChunkHeader *chunk)
{
    chunk_open(chunk, &(ChunkLabel){.kind = CHUNK_PADDING});
    chunk_seal(chunk);
}

static bool finish_slot(const SpoolRegion *slot)
{
    uint32_t state = chunk_state(slot->bytes);
    if (state == CHUNK_FREE && !spool.has_recorder)
        seal_as_padding(slot->bytes);
    if (state != CHUNK_OPEN)
        return true;
    SpoolRegion still = spool_file_detach(slot);
    if (still.bytes)
        chunk_seal(still.bytes);
    spool_file_unmap(&still);
    return still.bytes != NULL;
}

void spool_finish(void)
{
    spool_lock();
    bool sealed = true;
    for (size_t i = 0; i < spool.slot_count; i++)
        sealed &= finish_slot((SpoolRegion *)spool.slots.bytes + i);
    SpoolRegion rest = spool_file_take_rest();
    if (sealed && rest.bytes) {
        chunk_init(rest.bytes, (uint32_t)rest.size);
        seal_as_padding(rest.bytes);
        spool_file_mark_finished();
    }
    spool_file_unmap(&rest);
    spool_unlock();
}

SpoolRegion spool_leave_mapped(const ChunkHeader *chunk)
{
    SpoolRegion *slots = spool.slots.bytes;
    for (size_t i = 0; chunk && i < spool.slot_count; i++) {
        SpoolRegion slot = slots[i];
        if (slot.bytes == chunk) {
            slots[i] = slots[--spool.slot_count];
            return slot;
        }
    }
    return (SpoolRegion){0};
}

void spool_release(void)
{
    spool_lock();
    for (size_t i = 0; i < spool.slot_count; i++)
        spool_file_unmap((SpoolRegion *)spool.slots.bytes + i);
    spool.process = spool.slot_count = spool.retired_count = 0;
    spool_file_close();
    spool_unlock();
}
