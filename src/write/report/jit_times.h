/* The table that the original jit-times prints. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
    const char *name; /* valid UTF-8 */
    gint64 total_ns;
    gint64 self_ns;
    guint32 depth;
} JitTimesRow;

void jit_times_write(const JitTimesRow *rows, gsize count, FILE *file);
