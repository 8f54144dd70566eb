/* What a jar's manifest adds to the class path. */
#pragma once

#include <glib.h>

enum {
    JAR_LONGEST_SECTION = 1 << 20
};

/* The absolute paths in its Class-Path. None if the jar cannot be read. `is_cut` says that the
 * manifest's first section is too long, so that some may be missing. */
char **jar_class_path(const char *jar, gboolean *is_cut);
