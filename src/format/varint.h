/* Writes unsigned LEB128 numbers, which format/bytes.h reads. The zigzag mapping turns small
 * negative numbers into small positive ones. */
#pragma once

#include <stdint.h>
#include <string.h>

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

/* The same without a loop, since a loop's exit is hard to predict. It may overwrite all of the next
 * VARINT_MAX_SIZE bytes. */
static inline uint8_t *varint_put_fast(uint8_t *out, uint64_t number)
{
    if (number < 0x80 || number >> 56)
        return varint_put(out, number);
    unsigned more = (63 - (unsigned)__builtin_clzll(number)) * 37 >> 8; /* divided by 7 */
    number = (number & 0xfffffff) | (number & 0xfffffff0000000) << 4;
    number = (number & 0x3fff00003fff) | (number & 0xfffc0000fffc000) << 2;
    number = (number & 0x7f007f007f007f) | (number & 0x3f803f803f803f80) << 1;
    number |= 0x8080808080808080 >> (64 - 8 * more);
    memcpy(out, &number, sizeof number);
    return out + more + 1;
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
