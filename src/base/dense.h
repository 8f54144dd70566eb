/* Arrays indexed by a method's or a thread's number, which grow as new numbers appear. */
#pragma once

#include <glib.h>

#define dense_new(Type) g_array_new(FALSE, TRUE, sizeof(Type))

/* The elements, of which there are at least `count`; new ones are zero. */
static inline void *dense_reserve(GArray *array, guint count)
{
    if (array->len < count)
        g_array_set_size(array, count);
    return array->data;
}

#define dense_at(array, Type, index) ((Type *)dense_reserve(array, (index) + 1) + (index))
