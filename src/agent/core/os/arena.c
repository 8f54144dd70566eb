#include "agent/core/os/arena.h"

#include "agent/core/os/pages.h"

enum {
    BLOCK_SIZE = 256 << 10,
    CACHE_LINE = 64,
};

void *arena_take(Arena *arena, size_t size)
{
    /* Blocks end on a page, so what is left of one tells how the next byte is aligned. */
    size_t padding = arena->left % ((size | CACHE_LINE) & -(size | CACHE_LINE));
    if (padding + size > arena->left) {
        Pages block = {0};
        if (!pages_reserve(&block, size > BLOCK_SIZE ? size : BLOCK_SIZE))
            return NULL;
        *arena = (Arena){block.bytes, block.size};
        padding = 0;
    }
    arena->next += padding + size;
    arena->left -= padding + size;
    return arena->next - size;
}
