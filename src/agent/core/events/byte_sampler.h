/* Picks the allocations whose stacks are taken. Every byte is equally likely to be picked, and the
 * gaps are random, so that no pattern in a program can keep a site from being seen. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t bytes_left;
    uint64_t random; /* 0 before the first allocation */
} ByteSampler;

/* The per-event path. If it returns false, call byte_sampler_picks. */
static inline bool byte_sampler_passes(ByteSampler *sampler, uint64_t size)
{
    return (sampler->bytes_left -= (int64_t)size) >= 0;
}

/* `mean_gap` is in bytes: 0 picks every allocation, and UINT32_MAX none. */
bool byte_sampler_picks(ByteSampler *sampler, uint32_t mean_gap);
