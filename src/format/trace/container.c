#include "format/trace/container.h"

#include "format/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static uint64_t header_check(const TraceHeader *header)
{
    return hash_bytes(header, offsetof(TraceHeader, check), 0);
}

TraceHeader trace_header_make(TraceWriterKind writer, uint64_t run, uint64_t finished_size)
{
    TraceHeader header = {
        .version = TRACE_VERSION, .writer = writer, .run = run, .finished_size = finished_size};
    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    header.check = header_check(&header);
    return header;
}

bool trace_header_is_intact(const TraceHeader *header)
{
    return header->check == header_check(header);
}

/* Unlike flock, this kind of lock can be tested without taking it from a writer that is starting.
 * Unlike a process's lock, it survives the closing of another descriptor of the file. */
bool trace_file_lock(int fd)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool trace_file_is_locked(int fd)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool trace_file_write(int fd, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

static uint32_t size_check(uint32_t size)
{
    return (uint32_t)hash_bytes(&size, sizeof size, 0);
}

static uint64_t label_check(const ChunkLabel *label)
{
    return hash_bytes(label, sizeof *label, 0);
}

static uint64_t seal_of(const ChunkHeader *chunk)
{
    size_t start = offsetof(ChunkHeader, label);
    /* An agent's chunk turns to zeros if its file is truncated. */
    size_t size = __atomic_load_n(&chunk->size, __ATOMIC_RELAXED);
    return hash_bytes((const char *)chunk + start, size > start ? size - start : 0, 0);
}

void chunk_init(ChunkHeader *chunk, uint32_t size)
{
    chunk->size = size;
    chunk->size_check = size_check(size);
    chunk->state = CHUNK_FREE;
    __atomic_store_n(&chunk->magic, CHUNK_MAGIC, __ATOMIC_RELEASE);
}

void chunk_open(ChunkHeader *chunk, const ChunkLabel *label)
{
    chunk->seal = 0;
    chunk->label = *label;
    chunk->label_check = label_check(label);
    chunk->length[0] = chunk->length[1] = 0;
    chunk_set_state(chunk, CHUNK_OPEN);
}

void chunk_seal(ChunkHeader *chunk)
{
    chunk->seal = seal_of(chunk);
    chunk_set_state(chunk, CHUNK_SEALED);
}

size_t chunk_packed_size(size_t first_length, size_t second_length)
{
    return sizeof(ChunkHeader) + chunk_align(first_length) + chunk_align(second_length);
}

void chunk_pack(ChunkHeader *out, ChunkLabel label, const void *const lanes[CHUNK_LANES],
                const uint32_t lengths[CHUNK_LANES])
{
    label.second_lane = (uint32_t)chunk_align(lengths[0]);
    chunk_init(out, (uint32_t)chunk_packed_size(lengths[0], lengths[1]));
    chunk_open(out, &label);
    for (int lane = 0; lane < CHUNK_LANES; lane++) {
        if (lengths[lane] == 0)
            continue;
        uint8_t *bytes = chunk_lane(out, lane);
        memcpy(bytes, lanes[lane], lengths[lane]);
        memset(bytes + lengths[lane], 0, chunk_align(lengths[lane]) - lengths[lane]);
        out->length[lane] = lengths[lane];
    }
    chunk_seal(out);
}

bool chunk_frame_is_intact(const ChunkHeader *chunk)
{
    return __atomic_load_n(&chunk->magic, __ATOMIC_ACQUIRE) == CHUNK_MAGIC &&
           chunk->size_check == size_check(chunk->size) && chunk->size >= sizeof *chunk &&
           chunk->size <= CHUNK_MAX_SIZE && chunk->size % CHUNK_ALIGNMENT == 0;
}

bool chunk_label_is_intact(const ChunkHeader *chunk)
{
    uint64_t payload = chunk->size - sizeof *chunk;
    uint64_t second_lane = chunk->label.second_lane;
    return chunk->label_check == label_check(&chunk->label) && second_lane % CHUNK_ALIGNMENT == 0 &&
           chunk->length[0] <= payload && second_lane + chunk->length[1] <= payload;
}

bool chunk_seal_is_intact(const ChunkHeader *chunk)
{
    return chunk->seal == seal_of(chunk);
}
