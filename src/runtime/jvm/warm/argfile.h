/* The files that java reads in place of an argument `@FILE`. */
#pragma once

#include <glib.h>

/* The words in the file. */
char **java_argfile_read(const char *path, GError **error);
