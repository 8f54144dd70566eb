/* Unsigned LEB128, and the zigzag mapping that makes small negative numbers small. */
#pragma once

#include <stdint.h>

enum {
    VARINT_MAX_SIZE = 10
};

static inline uint8_t *varint_put(uint8_t *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

/* Both work on two's complement differences. */
static inline uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}
