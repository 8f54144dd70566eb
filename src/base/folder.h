/* Paths, and folders as a whole. */
#pragma once

#include <glib.h>

/* Not canonical, so that a link such as `current` is followed afresh each time. */
char *path_absolute(const char *path);
/* Whether `path` leads to the file or folder that is open as `fd`. */
gboolean path_names_file(const char *path, int fd);
/* The names in it, sorted. None if it cannot be read. */
GPtrArray *folder_list(const char *path);
/* With all that is in it. Links are removed, not followed. */
void folder_remove(const char *path);
