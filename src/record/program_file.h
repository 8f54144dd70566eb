/* Tells what a program is by the names in its file, without running it. */
#pragma once

#include <glib.h>

/* Whether these bytes are among its first `searched`. False if it cannot be read. */
gboolean program_file_holds(const char *path, const void *bytes, gsize size, gsize searched);
/* Whether the text is anywhere in the file. */
gboolean program_file_mentions(const char *path, const char *text);
