/* A property is a test that runs on random inputs, once for each of a fixed set of seeds. */
#pragma once

#include "unit.h"

#include <glib.h>

enum {
    SEEDS = 100
};

#define PROPERTY(name)                                            \
    static void name##_once(GRand *chance);                       \
    TEST(name)                                                    \
    {                                                             \
        for (guint32 seed = 0; seed < SEEDS; seed++) {            \
            g_autoptr(GRand) chance = g_rand_new_with_seed(seed); \
            name##_once(chance);                                  \
        }                                                         \
    }                                                             \
    static void name##_once(GRand *chance)

static inline guint32 below(GRand *chance, size_t limit)
{
    return (guint32)g_rand_int_range(chance, 0, (gint32)limit);
}

/* Every width is as likely. */
static inline guint64 any_number(GRand *chance)
{
    guint64 high = g_rand_int(chance);
    guint64 number = high << 32 | g_rand_int(chance);
    return number >> below(chance, 64);
}
