/* Writes and reads the bytes of an .aotprofile. docs/aot-profiles.md specifies them. */
#include "format/aot/profile.h"

#include "format/bytes.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

static void put_number(FILE *out, int32_t number)
{
    fwrite(&number, sizeof number, 1, out);
}

static void put_text(FILE *out, const char *text)
{
    put_number(out, (int32_t)strlen(text));
    fputs(text, out);
}

/* Mono's compiler looks for images in the order of a hash table of their ids, and stops at the one
 * that it compiles. That table has 11, 37 or 163 buckets. With these ids, all other images land in
 * the first bucket, and so are found before the target. */
static int32_t id_of(const AotRecord *record, const char *target)
{
    if (!target || record->kind != AOT_IMAGE)
        return record->index;
    return strcmp(record->name, target) == 0 ? 1 : 11 * 37 * 163 * record->ordinal;
}

static void put_record(FILE *out, const AotProfile *profile, const AotRecord *record,
                       const char *target)
{
    fputc((int)record->kind, out);
    put_number(out, id_of(record, target));
    if (record->kind == AOT_TYPE)
        fputc(AOT_TYPE_IS_CLASS, out);
    if (record->kind == AOT_TYPE || record->kind == AOT_METHOD) {
        put_number(out, id_of(profile->records[record->owner], target));
        put_number(out, record->instance);
    }
    if (record->kind == AOT_INSTANCE || record->kind == AOT_METHOD)
        put_number(out, record->count);
    if (record->kind == AOT_INSTANCE)
        fwrite(record->types, sizeof *record->types, (size_t)record->count, out);
    else if (record->kind != AOT_END)
        put_text(out, record->name);
    if (record->kind == AOT_IMAGE || record->kind == AOT_METHOD)
        put_text(out, record->detail);
}

uint8_t *aot_profile_encode_for(const AotProfile *profile, const char *target, size_t *size)
{
    char *bytes = NULL;
    FILE *out = profile->is_out_of_memory ? NULL : open_memstream(&bytes, size);
    if (!out)
        return NULL;
    __fsetlocking(out, FSETLOCKING_BYCALLER);
    fputs(AOT_MAGIC, out);
    put_number(out, AOT_VERSION);
    for (size_t i = 0; i < profile->count; i++)
        put_record(out, profile, profile->records[i], target);
    put_record(out, profile, &(AotRecord){AOT_END}, NULL);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return (uint8_t *)bytes;
    free(bytes);
    return NULL;
}

uint8_t *aot_profile_encode(const AotProfile *profile, size_t *size)
{
    return aot_profile_encode_for(profile, NULL, size);
}

/* Maps an id in the file, which can be any number, to the index of its record. */
typedef struct {
    int32_t id;
    int32_t index;
} Definition;

typedef struct {
    AotProfile *profile;
    const uint8_t *start;
    ByteCursor in;
    void *definitions;
    AotDamage *damage;
} Decoder;

static size_t offset_of_next(const Decoder *decoder)
{
    return (size_t)(decoder->in.next - decoder->start);
}

static bool is_damaged(const Decoder *decoder)
{
    return *decoder->damage->cause;
}

/* Only the first fault is kept; after it, everything reads as zero. */
__attribute__((format(printf, 3, 4))) static void refuse(Decoder *decoder, size_t offset,
                                                         const char *format, ...)
{
    if (is_damaged(decoder))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(decoder->damage->cause, sizeof decoder->damage->cause, format, arguments);
    va_end(arguments);
    decoder->damage->offset = offset;
    bytes_require(&decoder->in, false);
}

static int32_t take_number(Decoder *decoder, size_t size)
{
    int32_t number = (int32_t)take_le(&decoder->in, size);
    if (decoder->in.malformed)
        refuse(decoder, offset_of_next(decoder), "the file is cut short");
    return number;
}

/* Takes the number of items that follow, which the rest of the file must have room for. */
static size_t take_length(Decoder *decoder, size_t item_size)
{
    size_t offset = offset_of_next(decoder);
    int32_t length = take_number(decoder, sizeof length);
    if (length < 0 || (size_t)length > bytes_left(decoder->in) / item_size)
        refuse(decoder, offset,
               "a length of %d runs past the end; the file is cut short or damaged", length);
    return is_damaged(decoder) ? 0 : (size_t)length;
}

static char *take_text(Decoder *decoder)
{
    size_t length = take_length(decoder, 1);
    size_t offset = offset_of_next(decoder);
    const char *start = (const char *)take_bytes(&decoder->in, length).next;
    if (memchr(start, 0, length))
        refuse(decoder, offset, "a name has a zero byte in it");
    char *text = strndup(start, length);
    decoder->profile->is_out_of_memory |= !text;
    return text;
}

static int compare_ids(const void *a, const void *b)
{
    int32_t left = ((const Definition *)a)->id;
    int32_t right = ((const Definition *)b)->id;
    return (left > right) - (left < right);
}

static int32_t take_reference(Decoder *decoder, AotKind kind)
{
    static const char *const names[] = {
        [AOT_IMAGE] = "image", [AOT_TYPE] = "type", [AOT_INSTANCE] = "generic instance"};
    size_t offset = offset_of_next(decoder);
    Definition wanted = {take_number(decoder, sizeof wanted.id)};
    if (kind == AOT_INSTANCE && wanted.id == AOT_NONE)
        return AOT_NONE;
    Definition *const *found = tfind(&wanted, &decoder->definitions, compare_ids);
    const AotRecord *record = found ? decoder->profile->records[(*found)->index] : NULL;
    if (!record || record->kind != kind)
        refuse(decoder, offset, "no %s with id %d is defined before this", names[kind], wanted.id);
    else if (kind == AOT_INSTANCE && record->nesting >= AOT_MOST_NESTING)
        refuse(decoder, offset, "generic arguments nest deeper than %d", AOT_MOST_NESTING);
    return record ? record->index : AOT_NONE;
}

static void take_payload(Decoder *decoder, AotRecord *record)
{
    int32_t type_kind = record->kind == AOT_TYPE ? take_number(decoder, 1) : AOT_TYPE_IS_CLASS;
    if (type_kind != AOT_TYPE_IS_CLASS)
        refuse(decoder, offset_of_next(decoder) - 1, "type record has kind %d, expected %d",
               type_kind, AOT_TYPE_IS_CLASS);
    if (record->kind == AOT_INSTANCE) {
        record->count = (int32_t)take_length(decoder, sizeof *record->types);
        record->types = calloc((size_t)record->count + 1, sizeof *record->types);
        decoder->profile->is_out_of_memory |= !record->types;
        for (int32_t i = 0; record->types && i < record->count; i++)
            record->types[i] = take_reference(decoder, AOT_TYPE);
        return;
    }
    if (record->kind != AOT_IMAGE) {
        record->owner = take_reference(decoder, record->kind == AOT_TYPE ? AOT_IMAGE : AOT_TYPE);
        record->instance = take_reference(decoder, AOT_INSTANCE);
    }
    if (record->kind == AOT_METHOD)
        record->count = take_number(decoder, sizeof record->count);
    record->name = take_text(decoder);
    if (record->kind != AOT_TYPE)
        record->detail = take_text(decoder);
}

static void define(Decoder *decoder, size_t offset, int32_t id, const AotRecord *record)
{
    if (tfind(&(Definition){id}, &decoder->definitions, compare_ids))
        refuse(decoder, offset + 1, "id %d is defined twice", id);
    if (is_damaged(decoder))
        return;
    Definition *definition = malloc(sizeof *definition);
    if (definition)
        *definition = (Definition){id, aot_profile_append(decoder->profile, record)};
    if (definition && definition->index != AOT_NONE &&
        tsearch(definition, &decoder->definitions, compare_ids))
        return;
    free(definition);
    refuse(decoder, offset, "out of memory");
}

/* False at the end record. */
static bool take_record(Decoder *decoder)
{
    size_t offset = offset_of_next(decoder);
    int32_t kind = take_number(decoder, 1);
    if (kind >= AOT_KIND_COUNT)
        refuse(decoder, offset, "a record has kind %d, expected 0 to %d", kind, AOT_KIND_COUNT - 1);
    int32_t id = take_number(decoder, sizeof id);
    if (kind == AOT_END && bytes_left(decoder->in) > 0)
        refuse(decoder, offset, "an end record comes before the end of the file");
    if (kind == AOT_END || is_damaged(decoder))
        return false;
    AotRecord record = {(AotKind)kind};
    take_payload(decoder, &record);
    define(decoder, offset, id, &record);
    free(record.types);
    free(record.name);
    free(record.detail);
    return !is_damaged(decoder);
}

bool aot_profile_decode(AotProfile *profile, const uint8_t *bytes, size_t size, AotDamage *damage)
{
    *damage = (AotDamage){0};
    size_t magic = strlen(AOT_MAGIC);
    Decoder decoder = {
        .profile = profile, .start = bytes, .in = bytes_of(bytes, size), .damage = damage};
    if (!bytes_start_with(decoder.in, AOT_MAGIC)) {
        refuse(&decoder, 0, size ? "not an AOT profile" : "the file is empty");
        return false;
    }
    take_bytes(&decoder.in, magic);
    int32_t version = take_number(&decoder, sizeof version);
    if (version != AOT_VERSION)
        refuse(&decoder, magic, "the profile has version %d.%d, and only 1.0 is known",
               version >> 16, version & 0xffff);
    while (take_record(&decoder))
        continue;
    tdestroy(decoder.definitions, free);
    return !is_damaged(&decoder);
}
