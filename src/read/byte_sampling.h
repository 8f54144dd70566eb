/* Allocations that were sampled by giving each byte the same chance to be picked. */
#pragma once

#include <math.h>

/* An object is picked if any of its bytes is, and stands for those like it that were not. */
static inline double objects_per_sample(double size, double bytes_per_sample)
{
    return -1 / expm1(-size / bytes_per_sample);
}
