/* The layouts are those of threadstatics.h in dotnet/runtime. */
#include "agent/coreclr/heap/thread_blocks.h"

#include "agent/coreclr/heap/object.h"
#include "agent/coreclr/heap/runtime_memory.h"

enum {
    THREAD_WORDS = 256,
    MOST_MODULES = 1 << 16,
    /* The first numbers are for no element of the thread's array. */
    FIRST_TYPE_NUMBER = 2,
};

/* ThreadLocalData. */
typedef struct {
    uint32_t counts[2];
    ClrObject blocks;
    uintptr_t collectible_blocks;
    ClrThread thread;
} ThreadStatics;

/* A table and its length: of a thread's modules, or of a module's generic types. */
typedef struct {
    uintptr_t rows;
    uintptr_t count;
} Table;

/* 0 unless it is an array of pointers. */
static uint32_t length_of(ClrObject array)
{
    ObjectHead head;
    TypeHead type;
    bool is_array = may_be_pointer(array) && peek(array, &head, sizeof head) &&
                    peek((uintptr_t)head.type, &type, sizeof type) &&
                    (type.flags & TYPE_HAS_ELEMENTS) && type.element_size == sizeof array;
    return is_array ? head.length : 0;
}

static bool find_block(ClrThread thread, uintptr_t place, uintptr_t type_number, uintptr_t *block)
{
    ThreadStatics statics;
    if (!peek(place, &statics, sizeof statics) || statics.thread != thread)
        return false;
    uintptr_t index = type_number - FIRST_TYPE_NUMBER;
    *block = index < length_of(statics.blocks)
                 ? word_at(statics.blocks + sizeof(ObjectHead) + index * sizeof(ClrObject))
                 : 0;
    return length_of(statics.blocks) > 0;
}

/* A type's row leads to its entry, that to a handle, and that to the array. */
static bool find_old_block(Table modules, uintptr_t module_number, uintptr_t type_number,
                           uintptr_t *block)
{
    Table types;
    if (module_number >= modules.count || modules.count > MOST_MODULES ||
        !peek(word_at(modules.rows + module_number * sizeof(uintptr_t)), &types, sizeof types) ||
        type_number >= types.count)
        return false;
    ClrObject array = word_at(word_at(word_at(types.rows + type_number * 2 * sizeof(uintptr_t))));
    *block = length_of(array) ? array + sizeof(ObjectHead) : 0;
    return *block != 0;
}

/* Which word of a thread leads there differs between builds, so it is searched for once. */
uintptr_t thread_block_of(ClrThread thread, uintptr_t module_number, uintptr_t type_number)
{
    static size_t known_word;
    uintptr_t words[THREAD_WORDS];
    size_t count = peek_some(thread, words, sizeof words) / sizeof *words;
    for (size_t i = known_word; i + 1 < count && (!known_word || i == known_word); i++) {
        uintptr_t block = 0;
        if (may_be_pointer(words[i]) &&
            (has_statics_in_types() ? find_block(thread, words[i], type_number, &block)
                                    : find_old_block((Table){words[i], words[i + 1]}, module_number,
                                                     type_number, &block))) {
            known_word = i;
            return block;
        }
    }
    return 0;
}
