/* A step of a ticked chunk has two bits of information: enter or leave, and anchor or not. Packed
 * as two planes of bits, such steps take an eighth of the time to compress. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each plane ends in a 1 bit, which tells the number of steps. */
static inline size_t step_planes_size(size_t steps)
{
    return 2 * (steps / 8 + 1);
}

/* False if a step has units, and so cannot be packed. */
bool step_planes_pack(const uint8_t *steps, size_t count, uint8_t *planes);
/* `steps` has room for 4 * size. Returns their number, or SIZE_MAX if the planes are malformed. */
size_t step_planes_unpack(const uint8_t *planes, size_t size, uint8_t *steps);
