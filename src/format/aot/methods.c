/* From a method's identity to the records of an AOT profile. */
#include "format/aot/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static AotVerdict judge_type(const TypeIdentity *type, int nesting);

static AotVerdict judge_arguments(const GenericArguments *arguments, int nesting)
{
    AotVerdict verdict = AOT_HELD;
    for (size_t i = 0; verdict == AOT_HELD && i < arguments->count; i++)
        verdict = arguments->types[i] && nesting < AOT_MOST_NESTING
                      ? judge_type(arguments->types[i], nesting + 1)
                      : AOT_PAST_LIMIT;
    return verdict;
}

static AotVerdict judge_type(const TypeIdentity *type, int nesting)
{
    if (type && type->shape != TYPE_NAMED)
        return type->shape == TYPE_PARAMETER ? AOT_SHARED : AOT_OVER_ARRAY;
    if (!type || !type->image || !*type->image->mvid)
        return AOT_GENERATED;
    return judge_arguments(&type->arguments, nesting);
}

static int32_t add_type(AotProfile *profile, const TypeIdentity *type);

static int32_t add_arguments(AotProfile *profile, const GenericArguments *arguments)
{
    if (arguments->count == 0)
        return AOT_NONE;
    AotRecord record = {AOT_INSTANCE, .count = (int32_t)arguments->count,
                        .types = calloc(arguments->count, sizeof(int32_t))};
    profile->is_out_of_memory |= !record.types;
    for (size_t i = 0; record.types && i < arguments->count; i++)
        record.types[i] = add_type(profile, arguments->types[i]);
    int32_t index = record.types ? aot_profile_intern(profile, &record) : AOT_NONE;
    free(record.types);
    return index;
}

static int32_t add_type(AotProfile *profile, const TypeIdentity *type)
{
    AotRecord image = {AOT_IMAGE, .name = (char *)type->image->name,
                       .detail = (char *)type->image->mvid};
    AotRecord record = {AOT_TYPE, aot_profile_intern(profile, &image)};
    record.instance = add_arguments(profile, &type->arguments);
    record.name = malloc(strlen(type->name_space) + strlen(type->name) + sizeof ".");
    if (!record.name) {
        profile->is_out_of_memory = true;
        return AOT_NONE;
    }
    stpcpy(stpcpy(stpcpy(record.name, type->name_space), "."), type->name);
    int32_t index = aot_profile_intern(profile, &record);
    free(record.name);
    return index;
}

AotVerdict aot_judge_method(const MethodIdentity *method)
{
    if (method->origin != METHOD_MANAGED || !*method->signature)
        return AOT_GENERATED;
    AotVerdict verdict = judge_type(method->type, 0);
    return verdict == AOT_HELD ? judge_arguments(&method->arguments, 0) : verdict;
}

AotVerdict aot_profile_add_method(AotProfile *profile, const MethodIdentity *method)
{
    AotVerdict verdict = aot_judge_method(method);
    if (verdict != AOT_HELD)
        return verdict;
    AotRecord record = {AOT_METHOD, add_type(profile, method->type),
                        .count = signature_parameters(method->signature).count,
                        .name = (char *)method->name, .detail = (char *)method->signature};
    record.instance = add_arguments(profile, &method->arguments);
    aot_profile_intern(profile, &record);
    return AOT_HELD;
}

void aot_describe_omissions(const size_t verdicts[AOT_VERDICT_COUNT], char *text, size_t size)
{
    size_t total = verdicts[AOT_GENERATED] + verdicts[AOT_SHARED] + verdicts[AOT_OVER_ARRAY];
    *text = '\0';
    if (total)
        snprintf(text, size,
                 "; the format cannot hold %zu more (%zu wrappers or dynamic, %zu shared generic, "
                 "%zu generic over arrays or pointers)",
                 total, verdicts[AOT_GENERATED], verdicts[AOT_SHARED], verdicts[AOT_OVER_ARRAY]);
    size_t length = strlen(text);
    if (verdicts[AOT_PAST_LIMIT])
        snprintf(text + length, size - length,
                 "; left out %zu with generic arguments that are too many or too deep",
                 verdicts[AOT_PAST_LIMIT]);
}
