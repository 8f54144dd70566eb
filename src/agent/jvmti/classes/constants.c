#include "agent/jvmti/classes/constants.h"

/* The entry has been written from `start` on. It is taken back if it was there already. */
static uint32_t finish_entry(Constants *pool, size_t start)
{
    if (pool->entries.has_failed)
        return 0;
    ByteCursor entry = bytes_from(buffer_contents(&pool->entries), start);
    ByteCursor earlier = bytes_part(buffer_contents(&pool->entries), 0, start);
    for (uint32_t index = pool->first; bytes_left(earlier) > 0;) {
        if (bytes_left(earlier) >= bytes_left(entry) &&
            memcmp(earlier.next, entry.next, bytes_left(entry)) == 0) {
            pool->entries.size = start;
            return index;
        }
        index += class_file_take_constant(&earlier);
    }
    uint32_t index = pool->next;
    pool->next += class_file_take_constant(&entry);
    return index;
}

static uint32_t add_number(Constants *pool, ConstantTag tag, uint64_t number, size_t width)
{
    size_t start = pool->entries.size;
    buffer_add(&pool->entries, tag, 1);
    buffer_add(&pool->entries, number, width);
    return finish_entry(pool, start);
}

static uint32_t add_utf8(Constants *pool, ByteCursor text)
{
    size_t start = pool->entries.size;
    buffer_add(&pool->entries, CONSTANT_UTF8, 1);
    buffer_add(&pool->entries, bytes_left(text), 2);
    buffer_add_bytes(&pool->entries, text);
    return finish_entry(pool, start);
}

uint32_t constants_add_text(Constants *pool, const char *text)
{
    return add_utf8(pool, bytes_of(text, strlen(text)));
}

uint32_t constants_add_class(Constants *pool, ByteCursor name)
{
    return add_number(pool, CONSTANT_CLASS, add_utf8(pool, name), 2);
}

uint32_t constants_add_member(Constants *pool, ConstantTag tag, MemberName member)
{
    uint32_t owner = constants_add_class(pool, bytes_of(member.owner, strlen(member.owner)));
    uint32_t name = constants_add_text(pool, member.name);
    uint32_t descriptor = constants_add_text(pool, member.descriptor);
    uint32_t both = add_number(pool, CONSTANT_NAME_AND_TYPE, name << 16 | descriptor, 4);
    return add_number(pool, tag, owner << 16 | both, 4);
}

/* Each is the counter of one method, so there is no earlier one to look for. */
uint32_t constants_add_integer(Constants *pool, uint32_t number)
{
    buffer_add(&pool->entries, (uint64_t)CONSTANT_INTEGER << 32 | number, 5);
    return pool->next++;
}

uint32_t constants_add_long(Constants *pool, uint64_t number)
{
    return add_number(pool, CONSTANT_LONG, number, 8);
}
