#include "warm/warm.h"

#include "launch/jdk.h"

gboolean warm_is_for_java(char **command)
{
    g_autofree char *path = g_find_program_in_path(command[0]);
    return path && jdk_is_launcher(path);
}

void warm_result_clear(WarmResult *result)
{
    for (guint i = 0; result->images && i < result->images->len; i++)
        g_free(g_array_index(result->images, ImageResult, i).failure);
    g_clear_pointer(&result->images, g_array_unref);
    g_clear_pointer(&result->jitted, g_array_unref);
    for (guint i = 0; result->not_archived && i < result->not_archived->len; i++)
        g_free(g_array_index(result->not_archived, ClassSource, i).name);
    g_clear_pointer(&result->not_archived, g_array_unref);
}
