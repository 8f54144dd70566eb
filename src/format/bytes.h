/* Reads binary input of either byte order, without ever going outside it.
 *
 * A read past the end marks the cursor as malformed and uses it up, so that read and all later ones
 * yield zero or nothing. A parser can therefore read a whole structure, and test `malformed` once.
 */
#pragma once

#include "format/varint.h"

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The bytes that are still to be read. It does not own them. All zero is empty. */
typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    bool malformed;
} ByteCursor;

static inline ByteCursor bytes_of(const void *start, size_t size)
{
    const uint8_t *first = start;
    return (ByteCursor){.next = first, .end = size ? first + size : first};
}

static inline size_t bytes_left(ByteCursor bytes)
{
    return (size_t)(bytes.end - bytes.next);
}

static inline bool bytes_start_with(ByteCursor bytes, const char *text)
{
    size_t length = strlen(text);
    return length == 0 || (bytes_left(bytes) >= length && memcmp(bytes.next, text, length) == 0);
}

static inline bool bytes_equal(ByteCursor bytes, const char *text)
{
    return bytes_left(bytes) == strlen(text) && bytes_start_with(bytes, text);
}

/* Makes the cursor malformed unless `condition` holds, and returns the condition. A parser uses it
 * for the rules of its own format. */
static inline bool bytes_require(ByteCursor *in, bool condition)
{
    if (__builtin_expect(!condition, false)) {
        in->malformed = true;
        in->next = in->end;
    }
    return condition;
}

/* Takes the next `size` bytes as a cursor of their own, which is malformed if `in` now is. */
static inline ByteCursor take_bytes(ByteCursor *in, uint64_t size)
{
    if (!bytes_require(in, size <= bytes_left(*in)))
        return *in;
    ByteCursor part = bytes_of(in->next, (size_t)size);
    part.malformed = in->malformed;
    in->next = part.end;
    return part;
}

static inline uint8_t take_byte(ByteCursor *in)
{
    return bytes_require(in, in->next != in->end) ? *in->next++ : 0;
}

/* Takes a little-endian number of `width` bytes, from 1 to 8. */
static inline uint64_t take_wide_le(ByteCursor *in, size_t width)
{
    uint64_t number = 0;
    if (bytes_require(in, width <= bytes_left(*in))) {
        memcpy(&number, in->next, width);
        in->next += width;
    }
    return le64toh(number);
}

/* Takes a big-endian number of `width` bytes, from 1 to 8. */
static inline uint64_t take_wide_be(ByteCursor *in, size_t width)
{
    return __builtin_bswap64(take_wide_le(in, width)) >> (64 - 8 * width);
}

/* The same two for a `width` from 1 to 4, which spares the caller a cast. */
static inline uint32_t take_le(ByteCursor *in, size_t width)
{
    return (uint32_t)take_wide_le(in, width);
}

static inline uint32_t take_be(ByteCursor *in, size_t width)
{
    return (uint32_t)take_wide_be(in, width);
}

/* Takes a LEB128 number, and tells how many bits its bytes held. */
static inline uint64_t take_varint_bits(ByteCursor *in, unsigned *bits)
{
    uint64_t number = 0;
#pragma GCC unroll 10
    for (unsigned shift = 0; shift < 7 * VARINT_MAX_SIZE; shift += 7) {
        if (__builtin_expect(in->next == in->end, false))
            break;
        uint64_t byte = *in->next++;
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            *bits = shift + 7;
            return number;
        }
    }
    bytes_require(in, false);
    *bits = 64;
    return 0;
}

static inline uint64_t take_varint(ByteCursor *in)
{
    unsigned bits;
    return take_varint_bits(in, &bits);
}

/* Takes a signed LEB128 number, in two's complement. */
static inline uint64_t take_signed_varint(ByteCursor *in)
{
    unsigned bits;
    uint64_t number = take_varint_bits(in, &bits);
    uint64_t sign = bits < 64 ? UINT64_C(1) << (bits - 1) : 0;
    return (number ^ sign) - sign;
}

/* Takes a text and the zero byte that ends it. The result points into the input, or is "". */
static inline const char *take_string(ByteCursor *in)
{
    const uint8_t *start = in->next;
    const uint8_t *zero = start == in->end ? NULL : memchr(start, 0, bytes_left(*in));
    if (!zero) {
        bytes_require(in, false);
        return "";
    }
    in->next = zero + 1;
    return (const char *)start;
}

/* For formats whose parts point at each other: these read at an offset, and move nothing. */
static inline ByteCursor bytes_from(ByteCursor bytes, uint64_t offset)
{
    take_bytes(&bytes, offset);
    return bytes;
}

static inline ByteCursor bytes_part(ByteCursor bytes, uint64_t offset, uint64_t size)
{
    take_bytes(&bytes, offset);
    return take_bytes(&bytes, size);
}

static inline uint64_t peek_wide_le(ByteCursor bytes, uint64_t offset, size_t width)
{
    take_bytes(&bytes, offset);
    return take_wide_le(&bytes, width);
}

static inline uint32_t peek_le(ByteCursor bytes, uint64_t offset, size_t width)
{
    return (uint32_t)peek_wide_le(bytes, offset, width);
}

/* Writing. The caller has made room, and each returns the end of what it wrote. */
static inline uint8_t *put_bytes(uint8_t *out, const void *bytes, size_t size)
{
    return size ? (uint8_t *)memcpy(out, bytes, size) + size : out;
}

static inline uint8_t *put_le(uint8_t *out, uint64_t number, size_t width)
{
    number = htole64(number);
    return put_bytes(out, &number, width);
}

static inline uint8_t *put_be(uint8_t *out, uint64_t number, size_t width)
{
    while (width-- > 0)
        *out++ = (uint8_t)(number >> 8 * width);
    return out;
}
