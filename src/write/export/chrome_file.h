/* The syntax of Chrome's trace event format: named tracks, with slices that nest. */
#pragma once

#include "model/profile.h"

#include <stdio.h>

typedef struct ChromeFile ChromeFile;
typedef struct ChromeTrack ChromeTrack;

typedef struct {
    const char *name; /* it lives as long as the file does */
    gint64 start_ns;
    gint64 end_ns;
    const char *detail_key; /* may be NULL */
    gint64 detail;
} Slice;

ChromeFile *chrome_file_new(FILE *file);
void chrome_file_free(ChromeFile *out);
/* Times from now on count from `offset_ns`, which is after all earlier ones. */
void chrome_file_next_input(ChromeFile *out, gint64 offset_ns);
/* A track goes on from that of an earlier input with the same process, name and category. */
ChromeTrack *chrome_file_add_track(ChromeFile *out, const Process *process, const char *name,
                                   const char *category);
/* Slices come as they end, so the inner before the outer. */
void chrome_file_add_slice(ChromeFile *out, ChromeTrack *track, Slice slice);
void chrome_file_add_instant(ChromeFile *out, ChromeTrack *track, const char *name, gint64 time_ns);
void chrome_file_add_level(ChromeFile *out, ChromeTrack *track, const char *name, gint64 time_ns,
                           gint64 bytes);
/* Returns how many events the file has. */
gint64 chrome_file_finish(ChromeFile *out, const GPtrArray *warnings);
