#include "read/trace/chunk.h"

#include "base/dense.h"
#include "format/trace/parts.h"
#include "format/trace/step_planes.h"

#include <string.h>
#include <zstd.h>

enum {
    SLACK = 8
};

struct ChunkLoader {
    Profile *profile;
    GArray *stored;
    GArray *expanded[CHUNK_LANES];
    GArray *steps;
    ZSTD_DCtx *zstd;
};

ChunkLoader *chunk_loader_new(Profile *profile)
{
    ChunkLoader *loader = g_new(ChunkLoader, 1);
    *loader = (ChunkLoader){profile,
                            dense_new(guint8),
                            {dense_new(guint8), dense_new(guint8)},
                            dense_new(guint8),
                            ZSTD_createDCtx()};
    return loader;
}

void chunk_loader_free(ChunkLoader *loader)
{
    g_array_unref(loader->stored);
    for (int lane = 0; lane < CHUNK_LANES; lane++)
        g_array_unref(loader->expanded[lane]);
    g_array_unref(loader->steps);
    ZSTD_freeDCtx(loader->zstd);
    g_free(loader);
}

void chunk_note_loss(Profile *profile, const ChunkEntry *entry, const char *what)
{
    profile_loss(profile, "%s: byte %" G_GUINT64_FORMAT ": %s", entry->file->name, entry->offset,
                 what);
}

static gboolean expand(ChunkLoader *loader, Lanes *lanes, int lane)
{
    if (lanes->length[lane] == 0)
        return TRUE;
    unsigned long long size = ZSTD_getFrameContentSize(lanes->bytes[lane], lanes->length[lane]);
    if (size > CHUNK_MAX_SIZE)
        return FALSE;
    guint8 *bytes = dense_reserve(loader->expanded[lane], (guint)size + SLACK);
    if (ZSTD_decompressDCtx(loader->zstd, bytes, size, lanes->bytes[lane], lanes->length[lane]) !=
        size)
        return FALSE;
    lanes->bytes[lane] = bytes;
    lanes->length[lane] = size;
    return TRUE;
}

static gboolean unpack_steps(ChunkLoader *loader, Lanes *lanes)
{
    if (lanes->length[0] > CHUNK_MAX_SIZE / 4)
        return FALSE;
    guint8 *steps = dense_reserve(loader->steps, 4 * (guint)lanes->length[0] + SLACK);
    lanes->length[0] = step_planes_unpack(lanes->bytes[0], lanes->length[0], steps);
    lanes->bytes[0] = steps;
    return lanes->length[0] != SIZE_MAX;
}

/* Returns what is wrong. */
static const char *load(ChunkLoader *loader, const ChunkEntry *entry, Lanes *lanes)
{
    ChunkHeader *chunk = dense_reserve(loader->stored, entry->size + SLACK);
    if (entry->is_bare) {
        if (lanes)
            *lanes = (Lanes){{(guint8 *)chunk, (guint8 *)chunk}, {entry->size}};
        return trace_file_read(entry->file, chunk, entry->size, entry->offset)
                   ? NULL
                   : "a part of it cannot be read, and is left out";
    }
    if (entry->copy)
        memcpy(chunk, entry->copy, entry->size);
    else if (!trace_file_read(entry->file, chunk, entry->size, entry->offset))
        return "a chunk cannot be read, and is left out";
    if (chunk->size != entry->size || !chunk_label_is_intact(chunk) ||
        memcmp(&chunk->label, &entry->label, sizeof entry->label) != 0)
        return "a chunk changed while the file was read, and is left out";
    if (entry->is_sealed && !chunk_seal_is_intact(chunk))
        return "a chunk is damaged (its checksum is wrong), and is left out";
    int codec = chunk->label.codec & ~CHUNK_MARKS;
    if (chunk->label.kind >= CHUNK_KIND_COUNT || codec >= CHUNK_CODEC_COUNT)
        return "a chunk is of a kind that this jitwick does not know, and is left out";
    for (int lane = 0; lanes && lane < CHUNK_LANES; lane++) {
        /* Without a second lane, the place after the chunk stands in for it. */
        gboolean is_absent = lane == 1 && chunk->length[1] == 0;
        lanes->bytes[lane] = is_absent ? (guint8 *)chunk + chunk->size : chunk_lane(chunk, lane);
        lanes->length[lane] = chunk->length[lane];
        if (codec != CHUNK_RAW && !expand(loader, lanes, lane))
            return "a chunk does not decompress, and is left out";
    }
    if (lanes && codec == CHUNK_ZSTD_PLANES && !unpack_steps(loader, lanes))
        return "a chunk does not unpack, and is left out";
    if (lanes)
        memset((guint8 *)lanes->bytes[1] + lanes->length[1], 0, sizeof(guint16));
    return NULL;
}

gboolean chunk_load(ChunkLoader *loader, const ChunkEntry *entry, Lanes *lanes)
{
    const char *problem = load(loader, entry, lanes);
    if (problem)
        chunk_note_loss(loader->profile, entry, problem);
    return problem == NULL;
}
