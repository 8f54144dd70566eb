/* What `-o` may replace: nothing, an empty file, or a file of the kind that is being written. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* completes "FILE exists and is not" */
    /* Patterns for how the file begins, and for each of its lines; either may be NULL. They are
     * stricter than the readers, which find what they can in a log or a damaged file. */
    const char *start;
    const char *line;
    gboolean is_gzipped;
    gboolean holds_its_input; /* so it may take that input's place */
    /* If the output is a folder, this says what goes in it, as "token files". */
    const char *folder_of;
} FileKind;

/* The kinds that are written by other commands than `export`. */
extern const FileKind trace_file, page_file, aot_profile_file;

/* `inputs` may be NULL. Not even `forces` lets a file of another kind replace one of them. */
gboolean output_check(const char *path, const FileKind *kind, gboolean forces, char **inputs,
                      GError **error);
