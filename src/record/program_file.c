#include "record/program_file.h"

#include <string.h>

gboolean program_file_holds(const char *path, const void *bytes, gsize size, gsize searched)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    gsize length = file ? MIN(g_mapped_file_get_length(file), searched) : 0;
    return length > 0 && memmem(g_mapped_file_get_contents(file), length, bytes, size);
}

gboolean program_file_mentions(const char *path, const char *text)
{
    return program_file_holds(path, text, strlen(text), G_MAXSIZE);
}
