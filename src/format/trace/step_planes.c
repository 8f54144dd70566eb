#include "format/trace/step_planes.h"

#include "format/trace/call_steps.h"

#include <string.h>

#define LOW_BITS UINT64_C(0x0101010101010101)
#define ANCHOR_STEP (STEP_ANCHOR << STEP_UNITS_SHIFT)

/* The low bits of eight bytes, as one byte. */
static uint8_t gather(uint64_t bytes)
{
    return (uint8_t)((bytes & LOW_BITS) * UINT64_C(0x0102040810204080) >> 56);
}

static uint64_t scatter(uint8_t bits)
{
    uint64_t own_bits = bits * LOW_BITS & UINT64_C(0x8040201008040201);
    return (own_bits + 0x7f * LOW_BITS) >> 7 & LOW_BITS;
}

/* Returns the bits that the planes cannot hold. */
static uint64_t pack_eight(uint64_t steps, uint8_t *enters, uint8_t *anchors)
{
    *enters = gather(steps);
    *anchors = gather(steps >> 1);
    return (steps & ~LOW_BITS) ^ (steps >> 1 & LOW_BITS) * ANCHOR_STEP;
}

bool step_planes_pack(const uint8_t *steps, size_t count, uint8_t *planes)
{
    size_t last = count / 8;
    uint8_t *anchors = planes + last + 1;
    uint64_t lost = 0;
    for (size_t i = 0; i < last; i++) {
        uint64_t eight;
        memcpy(&eight, steps + 8 * i, sizeof eight);
        lost |= pack_eight(eight, &planes[i], &anchors[i]);
    }
    uint64_t rest = (uint64_t)(ANCHOR_STEP | STEP_ENTER) << 8 * (count % 8);
    memcpy(&rest, steps + 8 * last, count % 8);
    return (lost | pack_eight(rest, &planes[last], &anchors[last])) == 0;
}

size_t step_planes_unpack(const uint8_t *planes, size_t size, uint8_t *steps)
{
    size_t length = size / 2;
    if (size % 2 || length == 0 || planes[length - 1] == 0)
        return SIZE_MAX;
    for (size_t i = 0; i < length; i++) {
        uint64_t eight = scatter(planes[i]);
        if (planes[length + i])
            eight |= scatter(planes[length + i]) * ANCHOR_STEP;
        memcpy(steps + 8 * i, &eight, sizeof eight);
    }
    return 8 * (length - 1) + (size_t)(31 - __builtin_clz(planes[length - 1]));
}
