#include "agent/core/events/byte_sampler.h"

#include "agent/core/os/clock.h"
#include "format/hash.h"

/* -ln(x) for a random x in (0, 1]. An agent cannot count on libm. */
static double random_exponential(uint64_t *state)
{
    *state = hash_bytes(state, sizeof *state, 0) | 1;
    int halvings = __builtin_clzll(*state);
    double fraction = (double)(*state << halvings) * 0x1p-64;
    double z = (1 - fraction) / (1 + fraction);
    double z2 = z * z;
    return halvings * 0.6931471805599453 + 2 * z * (1 + z2 * (1. / 3 + z2 * (1. / 5 + z2 / 7)));
}

static int64_t next_gap(ByteSampler *sampler, uint32_t mean_gap)
{
    return mean_gap == UINT32_MAX ? INT64_MAX / 2
                                  : (int64_t)(mean_gap * random_exponential(&sampler->random));
}

bool byte_sampler_picks(ByteSampler *sampler, uint32_t mean_gap)
{
    if (!sampler->random) {
        sampler->random = clock_ns() ^ (uintptr_t)sampler;
        if ((sampler->bytes_left += next_gap(sampler, mean_gap)) >= 0)
            return false;
    }
    sampler->bytes_left = next_gap(sampler, mean_gap);
    return true;
}
