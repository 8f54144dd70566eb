/* Walks the buffers of a .mlpd file, past any damage. */
#pragma once

#include "read/input.h"
#include "read/mlpd/format.h"

typedef struct {
    guint version;
    guint64 start_ns; /* 0 in older files, which do not say */
    gint64 pid;
    const char *options; /* the profiler's */
    guint64 size;        /* of the header */
} MlpdHeader;

gboolean mlpd_header_read(const Input *input, MlpdHeader *header, GError **error);

typedef struct {
    const Input *input;
    guint version;
    gboolean is_silent; /* about damage */
    guint64 start;      /* of this buffer */
    guint64 offset;     /* of the next */
    guint64 file_size;
    MlpdBuffer buffer;
    gboolean follows_damage; /* something was skipped just before this buffer */
    gboolean is_cut;
    GByteArray *bytes;
} MlpdCursor;

MlpdCursor mlpd_cursor_make(const Input *input, const MlpdHeader *header, gboolean is_silent);
void mlpd_cursor_clear(MlpdCursor *cursor);
/* Parses the next good buffer into `buffer`. False at the end. */
gboolean mlpd_cursor_next(MlpdCursor *cursor);
