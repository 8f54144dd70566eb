/* A draft is an output that is written beside its path and renamed when it is whole, so that a
 * failure leaves the old file. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    const char *path;
    char *target;     /* `path` with links followed; NULL for standard output */
    char *draft_path; /* by which it can be opened again */
    gboolean is_nameless;
    guint widest_mode; /* of the old file's mode, only these bits are kept */
} Draft;

/* Fails if a draft would replace a folder, a pipe or a device. */
gboolean draft_check_target(const char *path, GError **error);
/* "-" is standard output. */
gboolean draft_open(Draft *draft, const char *path, GError **error);
/* Puts the file in its place, with the old file's mode. It fails if any write did, except to a
 * closed pipe. */
gboolean draft_commit(Draft *draft, GError **error);
/* Removes a draft that was not committed. */
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* Replaces the file atomically; "-" is standard output. */
gboolean write_file(const char *path, const char *bytes, gsize size, GError **error);
/* Flushes it. A reader that has gone, as `head` does, is no error. */
gboolean finish_standard_output(GError **error);
/* Returns the path as a message names it. */
const char *output_name(const char *path);
