/* The container of a trace: a file header, then chunks. docs/trace-format.md specifies it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "these structs are the little-endian file layout, mapped as they are");

#define TRACE_MAGIC "\x89JWK\r\n\x1a\n"
#define TRACE_SPOOL_FOLDER_SUFFIX ".d"
#define TRACE_SPOOL_SUFFIX ".spool"

enum {
    TRACE_VERSION = 1,
    /* A trace holds command lines, which may hold passwords. */
    TRACE_FILE_MODE = 0600,
    CHUNK_MAGIC = 0x4b4843f7, /* f7 'C' 'H' 'K' */
    CHUNK_ALIGNMENT = 8,
    CHUNK_LANES = 2,
    /* Bounds a chunk as stored and each of its lanes once decompressed. */
    CHUNK_MAX_SIZE = 128 << 20,
};

typedef enum {
    TRACE_WRITER_AGENT = 1,
    TRACE_WRITER_RECORDER = 2,
} TraceWriterKind;

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t writer;
    uint64_t run;           /* shared by a recorder's trace and its spools; else 0 */
    uint64_t finished_size; /* 0 until the writer has finished */
    uint64_t reserved[3];
    uint64_t check;
} TraceHeader;

/* The values are far apart, so that no small damage turns one state into another. */
typedef enum {
    CHUNK_FREE = 0x65657266,
    CHUNK_OPEN = 0x4e45504f,
    CHUNK_SEALED = 0x1ac35e21,
} ChunkState;

typedef enum {
    CHUNK_PADDING = 0,
    CHUNK_NAMES = 1,   /* the records that describe a process */
    CHUNK_RECORDS = 2, /* the records of one thread */
    CHUNK_CALLS = 3,
    CHUNK_COUNTS = 4,
    CHUNK_SAMPLES = 5, /* records, apart because a signal can interrupt the writing of another */
    CHUNK_ALLOCATIONS = 6,
    CHUNK_HEAP = 7,
    CHUNK_NETTRACE = 8, /* a piece of what .NET wrote */
    CHUNK_KIND_COUNT,
} ChunkKind;

typedef enum {
    CHUNK_RAW = 0,
    CHUNK_ZSTD = 1,
    CHUNK_ZSTD_PLANES = 2, /* lane 0 went through step_planes_pack first */
    CHUNK_CODEC_COUNT,
} ChunkCodec;

/* What a chunk holds. It does not change while the chunk is open. */
typedef struct {
    uint64_t process; /* a random key: process ids are reused */
    uint64_t base_ns;
    uint32_t thread; /* numbered from 1 in its process; 0 for the process as a whole */
    uint32_t sequence;
    uint16_t kind;
    uint16_t codec;
    /* Calls: the frames open before the first step. Records: where this piece starts in the
     * agent's chunk, which a recorder copies as it grows. Heap: which chunk of its snapshot. */
    uint32_t position;
    uint32_t time_unit;   /* calls: nanoseconds in a unit, times 65536; 0 if ticked */
    uint32_t second_lane; /* where lane 1 starts in the payload */
} ChunkLabel;

typedef struct {
    uint32_t magic;
    uint32_t size; /* header included */
    uint32_t size_check;
    uint32_t state;
    uint64_t seal;
    ChunkLabel label;
    uint64_t label_check;
    union {
        uint32_t length[CHUNK_LANES]; /* committed bytes */
        uint64_t lengths;             /* both, for one store */
    };
} ChunkHeader;

_Static_assert(sizeof(TraceHeader) == 64 && sizeof(ChunkHeader) == 80, "fixed by the format");

/* Lane 0 of a CHUNK_COUNTS is an array of these, and lane 1 has the 32-bit method of each. */
typedef struct {
    uint64_t key; /* the agent's own business */
    uint64_t count;
} TraceCounter;

/* In the label's position: the keys say when each count was first and last seen to grow, as
 * milliseconds after the base time. The first is in the high half. */
enum {
    COUNTS_HAVE_TIMES = 1
};

/* The same for a CHUNK_ALLOCATIONS, with types in lane 1. */
typedef struct {
    TraceCounter objects;
    uint64_t bytes;
    uint64_t fixed_size; /* the agent's too */
} AllocationCounter;

TraceHeader trace_header_make(TraceWriterKind writer, uint64_t run, uint64_t finished_size);
bool trace_header_is_intact(const TraceHeader *header);

/* A writer holds this lock for as long as it lives. False if another writer has it. */
bool trace_file_lock(int fd);
bool trace_file_is_locked(int fd);
/* Writes all of the bytes, or fails with errno set. */
bool trace_file_write(int fd, const void *bytes, size_t size, uint64_t offset);

/* Lays out a free chunk. The magic comes last, so a reader never finds half of one. */
void chunk_init(ChunkHeader *chunk, uint32_t size);
/* Empties the chunk, labels it and publishes it as open. */
void chunk_open(ChunkHeader *chunk, const ChunkLabel *label);
void chunk_seal(ChunkHeader *chunk);

/* The size of a chunk whose lanes have these lengths and lie back to back. */
size_t chunk_packed_size(size_t first_length, size_t second_length);
/* Makes a sealed chunk in `out`, which has chunk_packed_size() bytes, from its label and lanes. */
void chunk_pack(ChunkHeader *out, ChunkLabel label, const void *const lanes[CHUNK_LANES],
                const uint32_t lengths[CHUNK_LANES]);

/* True if `size` can be trusted to find the next chunk. */
bool chunk_frame_is_intact(const ChunkHeader *chunk);
/* True if the label is undamaged and the lanes lie inside the chunk. Reads the header only. */
bool chunk_label_is_intact(const ChunkHeader *chunk);
/* Reads the whole chunk. */
bool chunk_seal_is_intact(const ChunkHeader *chunk);

/* Keys that differ only in their low 20 bits are visits to one process, in order. */
static inline uint64_t process_key_of_visits(uint64_t key)
{
    return key >> 20 << 20;
}

static inline size_t chunk_align(size_t size)
{
    return (size + CHUNK_ALIGNMENT - 1) & ~(size_t)(CHUNK_ALIGNMENT - 1);
}

static inline uint8_t *chunk_lane(const ChunkHeader *chunk, int lane)
{
    return (uint8_t *)(chunk + 1) + (lane ? chunk->label.second_lane : 0);
}

/* States and lengths pass between processes through a shared mapping. */
static inline uint32_t chunk_state(const ChunkHeader *chunk)
{
    return __atomic_load_n(&chunk->state, __ATOMIC_ACQUIRE);
}

static inline void chunk_set_state(ChunkHeader *chunk, ChunkState state)
{
    __atomic_store_n(&chunk->state, (uint32_t)state, __ATOMIC_RELEASE);
}

static inline void chunk_commit(ChunkHeader *chunk, int lane, uint32_t length)
{
    __atomic_store_n(&chunk->length[lane], length, __ATOMIC_RELEASE);
}
