/* The framing of a flight recording. A file is chunks, one after another, and each stands alone. A
 * chunk is a header and then records, each with its size and type. */
#pragma once

#include "format/bytes.h"

#include <glib.h>

#define JFR_MAGIC "FLR"

enum {
    JFR_MAGIC_SIZE = sizeof JFR_MAGIC,
    JFR_HEADER_SIZE = 68,
    JFR_VERSION = 2,
};

/* The types of the two records that are not events. */
enum {
    JFR_METADATA_RECORD,
    JFR_CONSTANTS_RECORD,
};

/* Read through a window, so that memory does not grow with the file. */
typedef struct {
    int fd;
    guint64 size;
    int read_errno; /* of the first read that failed */
    guint8 *window;
    guint64 window_start;
    gsize window_size;
    gsize capacity;
    guint64 wanted_end; /* the window reads little past this, unless it is asked to */
} JfrFile;

typedef enum {
    JFR_CHUNK_WHOLE,
    JFR_CHUNK_UNFINISHED, /* its writer was killed, or is still at work */
    JFR_CHUNK_CUT,
} JfrChunkState;

/* Places count from the start of the file. */
typedef struct {
    JfrChunkState state;
    guint64 start;
    guint64 end;  /* of its records */
    guint64 next; /* where the next chunk starts, or the file ends */
    guint64 metadata_at;
    GArray *constants_at; /* guint64, from the last record to the first */
    gint64 start_unix_ns;
    gint64 duration_ns;
    guint64 start_ticks;
    double ns_per_tick;
} JfrChunk;

typedef struct {
    guint64 type;
    guint64 start;
    guint64 fields_at;
    guint64 end;
} JfrRecord;

/* What had to be passed over. */
typedef struct {
    guint64 bytes;
    guint64 first_at;
} JfrDamage;

typedef struct {
    JfrFile *file;
    const JfrChunk *chunk;
    guint64 at;
    guint64 limit; /* the next place where a record is known to start */
    guint limits_left;
    JfrDamage *damage;
} JfrWalk;

static inline void jfr_damage_add(JfrDamage *damage, guint64 start, guint64 end)
{
    damage->first_at = damage->bytes ? MIN(damage->first_at, start) : start;
    damage->bytes += end - start;
}

/* A compressed integer: LEB128, but that its ninth byte is its last, and has eight bits. */
static inline guint64 jfr_take_number(ByteCursor *in)
{
    guint64 number = 0;
#pragma GCC unroll 8
    for (unsigned shift = 0; shift < 56; shift += 7) {
        guint64 byte = take_byte(in);
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    return number | (guint64)take_byte(in) << 56;
}

void jfr_file_clear(JfrFile *file);
/* The place of the first sound header at or after `from`; else the file's size. */
guint64 jfr_find_chunk(JfrFile *file, guint64 from);
/* `start` is from jfr_find_chunk. A chunk that does not give its times is taken to follow
 * `previous`, which is all zero for the first. */
JfrChunk jfr_chunk_open(JfrFile *file, guint64 start, const JfrChunk *previous);
void jfr_chunk_clear(JfrChunk *chunk);

JfrWalk jfr_walk_start(JfrFile *file, const JfrChunk *chunk, JfrDamage *damage);
/* False at the end. After damage it goes on at the next record of constants. */
gboolean jfr_walk_next(JfrWalk *walk, JfrRecord *record);
/* False unless a record that ends inside the chunk starts there. */
gboolean jfr_record_at(JfrFile *file, const JfrChunk *chunk, guint64 at, JfrRecord *record);
/* The bytes last until the file is next read. */
ByteCursor jfr_record_fields(JfrFile *file, const JfrRecord *record);
GBytes *jfr_record_copy(JfrFile *file, const JfrRecord *record);
