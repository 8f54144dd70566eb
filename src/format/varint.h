/* Unsigned LEB128, and the zigzag mapping that makes small negative numbers small. */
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

/* The same with no loop, whose exit is hard to predict. It may scribble on VARINT_MAX_SIZE bytes.
 */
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

/* Returns how many of the `size` bytes it took. If it is cut short or too long, that is 0, and so
 * is the number. */
static inline size_t varint_get(const uint8_t *bytes, size_t size, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < VARINT_MAX_SIZE && i < size; i++) {
        *number |= (uint64_t)(bytes[i] & 0x7f) << 7 * i;
        if (bytes[i] < 0x80)
            return i + 1;
    }
    *number = 0;
    return 0;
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
