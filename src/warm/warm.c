#include "warm/warm.h"

void warm_result_clear(WarmResult *result)
{
    for (guint i = 0; result->images && i < result->images->len; i++)
        g_free(g_array_index(result->images, ImageResult, i).failure);
    g_clear_pointer(&result->images, g_array_unref);
    g_clear_pointer(&result->jitted, g_array_unref);
}
