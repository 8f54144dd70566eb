/* An AOT profile in memory, and its file format, .aotprofile. docs/aot-profiles.md specifies it. */
#pragma once

#include "format/identity.h"

#define AOT_MAGIC "AOTPROFILE"

enum {
    AOT_VERSION = 0x00010000,
    AOT_TYPE_IS_CLASS = 0x12,
    AOT_NONE = -1,
    /* Of generic arguments within generic arguments. */
    AOT_MOST_NESTING = 64,
};

typedef enum {
    AOT_END = 0,
    AOT_IMAGE = 1,
    AOT_TYPE = 2,
    AOT_INSTANCE = 3,
    AOT_METHOD = 4,
    AOT_KIND_COUNT,
} AotKind;

/* Records refer to earlier ones by their index. */
typedef struct {
    AotKind kind;
    int32_t owner;    /* a type's image, or a method's type */
    int32_t instance; /* generic arguments, or AOT_NONE */
    int32_t count;    /* of a method's parameters, or of an instance's types */
    int32_t *types;
    char *name;
    char *detail; /* an image's MVID, or a method's signature */
    int32_t index;
    int32_t ordinal; /* among the records of its kind */
    int32_t nesting;
} AotRecord;

/* All zero is empty. */
typedef struct {
    AotRecord **records;
    size_t count;
    size_t capacity;
    size_t counts[AOT_KIND_COUNT];
    struct AotSlot *slots; /* twice `capacity` of them; they find equal records */
    bool is_out_of_memory;
} AotProfile;

void aot_profile_clear(AotProfile *profile);
/* Copies the record, whose last three fields are ignored. Returns its index, or AOT_NONE. */
int32_t aot_profile_append(AotProfile *profile, const AotRecord *record);
/* The same, unless an equal record was interned before. Images are equal by name, as they are to
 * the AOT compiler. */
int32_t aot_profile_intern(AotProfile *profile, const AotRecord *record);
/* Interns a record of another profile, and all that it refers to. */
int32_t aot_profile_import(AotProfile *profile, const AotProfile *other, int32_t index);

/* Why the format cannot hold a method. */
typedef enum {
    AOT_HELD,
    AOT_GENERATED, /* a wrapper, a dynamic method, or in a dynamic assembly */
    AOT_SHARED,    /* over a type parameter, such as T_REF */
    AOT_OVER_ARRAY,
    AOT_PAST_LIMIT, /* its generic arguments are too many, or nest too deep */
    AOT_VERDICT_COUNT,
} AotVerdict;

AotVerdict aot_judge_method(const MethodIdentity *method);
AotVerdict aot_profile_add_method(AotProfile *profile, const MethodIdentity *method);
/* Writes a phrase that says how many methods the format could not hold, and why. It is "" if all
 * were held. */
void aot_describe_omissions(const size_t verdicts[AOT_VERDICT_COUNT], char *text, size_t size);

/* free() the result. NULL if memory ran out, now or while records were added. */
uint8_t *aot_profile_encode(const AotProfile *profile, size_t *size);
/* The same, with ids that let Mono's compiler find every image while it compiles `target`. */
uint8_t *aot_profile_encode_for(const AotProfile *profile, const char *target, size_t *size);

typedef struct {
    size_t offset;
    char cause[128];
} AotDamage;

/* Appends to an empty profile. After a failure it has the records before the damage. */
bool aot_profile_decode(AotProfile *profile, const uint8_t *bytes, size_t size, AotDamage *damage);
