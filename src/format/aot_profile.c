#include "format/aot_profile.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static void free_record(AotRecord *record)
{
    free(record->types);
    free(record->name);
    free(record->detail);
    free(record);
}

static void keep_record(void *record)
{
    (void)record;
}

void aot_profile_clear(AotProfile *profile)
{
    tdestroy(profile->tree, keep_record);
    for (size_t i = 0; i < profile->count; i++)
        free_record(profile->records[i]);
    free(profile->records);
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

static bool make_room(AotProfile *profile)
{
    if (profile->count < profile->capacity)
        return true;
    size_t capacity = 2 * profile->capacity + 256;
    AotRecord **records = realloc(profile->records, capacity * sizeof(AotRecord *));
    if (!records)
        return false;
    profile->records = records;
    profile->capacity = capacity;
    return true;
}

int32_t aot_profile_append(AotProfile *profile, const AotRecord *record)
{
    AotRecord *copy =
        !profile->is_out_of_memory && make_room(profile) ? malloc(sizeof *copy) : NULL;
    if (copy) {
        *copy = *record;
        copy->types = calloc(type_count(record) + 1, sizeof *copy->types);
        copy->name = strdup(record->name ? record->name : "");
        copy->detail = strdup(record->detail ? record->detail : "");
    }
    if (!copy || !copy->types || !copy->name || !copy->detail) {
        if (copy)
            free_record(copy);
        profile->is_out_of_memory = true;
        return AOT_NONE;
    }
    for (size_t i = 0; i < type_count(record); i++)
        copy->types[i] = record->types[i];
    copy->nesting = nesting_of(profile, copy);
    copy->index = (int32_t)profile->count;
    profile->records[profile->count++] = copy;
    copy->ordinal = (int32_t)profile->counts[copy->kind]++;
    return copy->index;
}

static int compare_records(const void *a, const void *b)
{
    const AotRecord *left = a;
    const AotRecord *right = b;
    int32_t numbers[][4] = {{(int32_t)left->kind, left->owner, left->instance, left->count},
                            {(int32_t)right->kind, right->owner, right->instance, right->count}};
    int order = memcmp(numbers[0], numbers[1], sizeof numbers[0]);
    if (order || left->kind == AOT_INSTANCE)
        return order ? order
                     : memcmp(left->types, right->types, type_count(left) * sizeof(int32_t));
    order = strcmp(left->name, right->name);
    return order || left->kind != AOT_METHOD ? order : strcmp(left->detail, right->detail);
}

int32_t aot_profile_intern(AotProfile *profile, const AotRecord *record)
{
    AotRecord *const *found = tfind(record, &profile->tree, compare_records);
    if (found)
        return (*found)->index;
    int32_t index = aot_profile_append(profile, record);
    if (index != AOT_NONE && !tsearch(profile->records[index], &profile->tree, compare_records))
        profile->is_out_of_memory = true;
    return index;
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
