/* Maps non-zero 64-bit keys to two numbers. Any thread may look up at any time, with no lock and no
 * write to shared memory; changes take the agent's lock. A slot keeps its key for good and outgrown
 * tables stay mapped, so a reader never sees the value of another key. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* All zero means absent. Most maps hold only an id. One that holds two numbers gives them names in
 * a type of its own, with KEY_MAP_OF. */
typedef struct {
    uint32_t id;
    uint32_t second;
} KeyValue;

typedef struct {
    _Atomic uint64_t key;
    _Atomic uint64_t value;
} KeySlot;

typedef struct {
    uint64_t mask;
    uint64_t used;
    KeySlot slots[];
} KeyTable;

typedef struct {
    _Atomic(KeyTable *) table;
} KeyMap;

void key_map_put(KeyMap *map, uint64_t key, KeyValue value);
void key_map_forget(KeyMap *map, uint64_t key);
void key_map_forget_all(KeyMap *map);

static inline uint64_t key_of(const void *address)
{
    return (uintptr_t)address;
}

static inline uint64_t key_hash(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15 >> 32;
}

/* The slot that has `key`, or the empty one where it belongs. */
static inline KeySlot *key_table_probe(KeyTable *table, uint64_t key, uint64_t *found)
{
    for (uint64_t index = key_hash(key);; index++) {
        KeySlot *slot = &table->slots[index & table->mask];
        *found = atomic_load_explicit(&slot->key, memory_order_acquire);
        if (__builtin_expect(*found == key, 1) || *found == 0)
            return slot;
    }
}

static inline KeyValue key_map_get(KeyMap *map, uint64_t key)
{
    KeyTable *table = atomic_load_explicit(&map->table, memory_order_acquire);
    if (__builtin_expect(!table, 0))
        return (KeyValue){0};
    uint64_t found;
    KeySlot *slot = key_table_probe(table, key, &found);
    if (__builtin_expect(found != key, 0))
        return (KeyValue){0};
    uint64_t value = atomic_load_explicit(&slot->value, memory_order_acquire);
    return (KeyValue){.id = (uint32_t)(value >> 32), .second = (uint32_t)value};
}

/* Defines PREFIX_get and PREFIX_put for maps whose values are a struct of two uint32_t. */
#define KEY_MAP_OF(Type, prefix)                                           \
    typedef union {                                                        \
        KeyValue plain;                                                    \
        Type named;                                                        \
    } Type##Value;                                                         \
    static inline Type prefix##_get(KeyMap *map, uint64_t key)             \
    {                                                                      \
        return (Type##Value){.plain = key_map_get(map, key)}.named;        \
    }                                                                      \
    static inline void prefix##_put(KeyMap *map, uint64_t key, Type value) \
    {                                                                      \
        key_map_put(map, key, (Type##Value){.named = value}.plain);        \
    }                                                                      \
    _Static_assert(sizeof(Type) == sizeof(KeyValue), "a value is two numbers")
