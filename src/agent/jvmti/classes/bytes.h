/* Big-endian numbers, as class files have them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Past its end it is malformed, and yields zeros. */
typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    bool malformed;
} ByteCursor;

/* Takes the next `size` bytes as a cursor of their own. */
static inline ByteCursor take_bytes(ByteCursor *in, size_t size)
{
    in->malformed |= size > (size_t)(in->end - in->next);
    const uint8_t *start = in->next;
    in->next += in->malformed ? 0 : size;
    return (ByteCursor){start, in->next, in->malformed};
}

static inline uint32_t take_number(ByteCursor *in, size_t size)
{
    uint32_t number = 0;
    for (ByteCursor bytes = take_bytes(in, size); bytes.next < bytes.end;)
        number = number << 8 | *bytes.next++;
    return number;
}

static inline size_t bytes_left(ByteCursor bytes)
{
    return (size_t)(bytes.end - bytes.next);
}

static inline bool bytes_equal(ByteCursor bytes, const char *text)
{
    return bytes_left(bytes) == strlen(text) && memcmp(bytes.next, text, strlen(text)) == 0;
}

/* These return the end of what they wrote. */
static inline uint8_t *put_number(uint8_t *out, uint64_t number, size_t size)
{
    while (size-- > 0)
        *out++ = (uint8_t)(number >> 8 * size);
    return out;
}

static inline uint8_t *put_bytes(uint8_t *out, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(out, bytes, size) + size;
}
