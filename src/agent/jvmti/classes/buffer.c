#include "agent/jvmti/classes/buffer.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 1024,
    MOST_BYTES = 64 << 20,
};

static bool make_room(Buffer *buffer, size_t more)
{
    size_t needed = buffer->size + more;
    if (needed <= buffer->capacity)
        return true;
    size_t capacity = 2 * needed + FIRST_CAPACITY;
    uint8_t *bytes = needed <= MOST_BYTES ? realloc(buffer->bytes, capacity) : NULL;
    if (!bytes) {
        buffer->has_failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void buffer_add_bytes(Buffer *buffer, ByteCursor bytes)
{
    size_t size = bytes_left(bytes);
    if (size && make_room(buffer, size)) {
        put_bytes(buffer->bytes + buffer->size, bytes.next, size);
        buffer->size += size;
    }
}

void buffer_add(Buffer *buffer, uint64_t number, size_t width)
{
    if (width && make_room(buffer, width)) {
        put_be(buffer->bytes + buffer->size, number, width);
        buffer->size += width;
    }
}

void buffer_set(Buffer *buffer, size_t offset, uint64_t number, size_t width)
{
    if (offset + width <= buffer->size)
        put_be(buffer->bytes + offset, number, width);
}
