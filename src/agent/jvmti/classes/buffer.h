/* Bytes that grow as they are written. A writer tests `has_failed` once, at its end. */
#pragma once

#include "format/bytes.h"

typedef struct {
    uint8_t *bytes; /* for free() */
    size_t size;
    size_t capacity;
    bool has_failed; /* for want of memory, or past a size that no class file has */
} Buffer;

void buffer_add_bytes(Buffer *buffer, ByteCursor bytes);
/* Numbers are big-endian, as class files have them. */
void buffer_add(Buffer *buffer, uint64_t number, size_t width);
/* Overwrites a number that was added before its value was known. */
void buffer_set(Buffer *buffer, size_t offset, uint64_t number, size_t width);

static inline ByteCursor buffer_contents(const Buffer *buffer)
{
    return bytes_of(buffer->bytes, buffer->size);
}
