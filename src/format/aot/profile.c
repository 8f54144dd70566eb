#include "format/aot/profile.h"

#include "format/hash.h"

#include <stdlib.h>
#include <string.h>

/* The recorder interns while the program starts, with cold caches: so a record is one allocation,
 * and a lookup in this open table touches one record at most. */
typedef struct AotSlot {
    uint32_t hash;
    int32_t place; /* one more than the index; 0 if the slot is free */
} AotSlot;

void aot_profile_clear(AotProfile *profile)
{
    for (size_t i = 0; i < profile->count; i++)
        free(profile->records[i]);
    free(profile->records);
    free(profile->slots);
    *profile = (AotProfile){0};
}

static size_t type_count(const AotRecord *record)
{
    return record->kind == AOT_INSTANCE ? (size_t)record->count : 0;
}

static int32_t nesting_of(const AotProfile *profile, const AotRecord *record)
{
    if (record->kind == AOT_TYPE && record->instance != AOT_NONE)
        return profile->records[record->instance]->nesting + 1;
    int32_t deepest = 0;
    for (size_t i = 0; i < type_count(record); i++) {
        int32_t nesting = profile->records[record->types[i]]->nesting;
        deepest = nesting > deepest ? nesting : deepest;
    }
    return deepest;
}

static AotSlot *next_slot(const AotProfile *profile, size_t *position)
{
    return &profile->slots[(*position)++ & (2 * profile->capacity - 1)];
}

static bool make_room(AotProfile *profile)
{
    if (profile->count < profile->capacity)
        return true;
    AotProfile old = *profile;
    size_t capacity = old.capacity ? 2 * old.capacity : 1024;
    AotRecord **records = realloc(profile->records, capacity * sizeof(AotRecord *));
    if (records)
        profile->records = records;
    AotSlot *slots = records ? calloc(2 * capacity, sizeof *slots) : NULL;
    if (!slots)
        return false;
    profile->slots = slots;
    profile->capacity = capacity;
    for (size_t i = 0; i < 2 * old.capacity; i++) {
        size_t position = old.slots[i].hash;
        AotSlot *slot = old.slots[i].place ? next_slot(profile, &position) : NULL;
        while (slot && slot->place)
            slot = next_slot(profile, &position);
        if (slot)
            *slot = old.slots[i];
    }
    free(old.slots);
    return true;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

int32_t aot_profile_append(AotProfile *profile, const AotRecord *record)
{
    size_t types_size = type_count(record) * sizeof *record->types;
    size_t name_size = strlen(or_empty(record->name)) + 1;
    size_t detail_size = strlen(or_empty(record->detail)) + 1;
    AotRecord *copy = !profile->is_out_of_memory && make_room(profile)
                          ? malloc(sizeof *copy + types_size + name_size + detail_size)
                          : NULL;
    if (!copy) {
        profile->is_out_of_memory = true;
        return AOT_NONE;
    }
    *copy = *record;
    copy->types = (int32_t *)(copy + 1);
    copy->name = memcpy((char *)copy->types + types_size, or_empty(record->name), name_size);
    copy->detail = memcpy(copy->name + name_size, or_empty(record->detail), detail_size);
    for (size_t i = 0; i < type_count(record); i++)
        copy->types[i] = record->types[i];
    copy->nesting = nesting_of(profile, copy);
    copy->index = (int32_t)profile->count;
    copy->ordinal = (int32_t)profile->counts[copy->kind]++;
    profile->records[profile->count++] = copy;
    return copy->index;
}

static uint32_t hash_record(const AotRecord *record)
{
    uint64_t hash = (uint64_t)record->owner << 32 ^ (uint64_t)record->instance << 3 ^ record->kind;
    if (record->kind == AOT_INSTANCE)
        return (uint32_t)hash_bytes(record->types, type_count(record) * sizeof *record->types,
                                    hash);
    if (record->kind == AOT_METHOD)
        hash = hash_bytes(record->detail, strlen(record->detail), hash);
    return (uint32_t)hash_bytes(record->name, strlen(record->name), hash);
}

static bool are_equal(const AotRecord *left, const AotRecord *right)
{
    if (left->kind != right->kind || left->owner != right->owner ||
        left->instance != right->instance || left->count != right->count)
        return false;
    if (left->kind == AOT_INSTANCE)
        return memcmp(left->types, right->types, type_count(left) * sizeof *left->types) == 0;
    return strcmp(left->name, right->name) == 0 &&
           (left->kind != AOT_METHOD || strcmp(left->detail, right->detail) == 0);
}

int32_t aot_profile_intern(AotProfile *profile, const AotRecord *record)
{
    if (!make_room(profile)) {
        profile->is_out_of_memory = true;
        return AOT_NONE;
    }
    uint32_t hash = hash_record(record);
    for (size_t position = hash;;) {
        AotSlot *slot = next_slot(profile, &position);
        if (!slot->place)
            *slot = (AotSlot){hash, aot_profile_append(profile, record) + 1};
        else if (slot->hash != hash || !are_equal(profile->records[slot->place - 1], record))
            continue;
        return slot->place - 1;
    }
}

int32_t aot_profile_import(AotProfile *profile, const AotProfile *other, int32_t index)
{
    if (index == AOT_NONE)
        return AOT_NONE;
    AotRecord record = *other->records[index];
    if (record.kind == AOT_TYPE || record.kind == AOT_METHOD) {
        record.owner = aot_profile_import(profile, other, record.owner);
        record.instance = aot_profile_import(profile, other, record.instance);
    }
    int32_t *types = calloc(type_count(&record) + 1, sizeof *types);
    profile->is_out_of_memory |= !types;
    for (size_t i = 0; types && i < type_count(&record); i++)
        types[i] = aot_profile_import(profile, other, record.types[i]);
    record.types = types;
    index = types ? aot_profile_intern(profile, &record) : AOT_NONE;
    free(types);
    return index;
}
