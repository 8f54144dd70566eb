#include "agent/coreclr/heap/fields.h"

#include "agent/core/key_map.h"
#include "agent/core/trace/names.h"
#include "agent/coreclr/heap/object.h"
#include "agent/coreclr/names/spelling.h"

#include <stdlib.h>

enum {
    INFO_GET_LAYOUT = 40,
    INFO_GET_CLASS = 41,
    INFO_GET_BOX_OFFSET = 47,
    IMPORT_GET_FIELD = 57,

    ATTRIBUTE_STATIC = 0x10,
    ATTRIBUTE_CONSTANT = 0x40,
    ATTRIBUTE_IN_IMAGE = 0x100,

    /* The element types of ECMA-335, II.23.1.16. */
    ELEMENT_STRING = 0x0e,
    ELEMENT_VALUE_TYPE = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_TYPE_PARAMETER = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_GENERIC = 0x15,
    ELEMENT_OBJECT = 0x1c,
    ELEMENT_VECTOR = 0x1d,
    ELEMENT_REQUIRED_MODIFIER = 0x1f,
    ELEMENT_OPTIONAL_MODIFIER = 0x20,

    /* Past this many words of one struct field, references are shown with no field's name. */
    MOST_WORDS_OF_A_FIELD = 64,
};

typedef struct {
    uint32_t token;
    uint32_t offset;
} FieldOffset;

/* Where the fields of some class lie in the objects of `type`. */
typedef struct {
    uint32_t type;
    uint32_t start;
    uint32_t stride; /* in an array of structs; else 0 */
} Placement;

/* By a type's number, and in the upper half the token of a static field. */
static KeyMap described;

static bool is_first_time(uint32_t type, uint32_t token)
{
    uint64_t key = (uint64_t)token << 32 | type;
    if (!type || key_map_get(&described, key).id)
        return false;
    key_map_put(&described, key, (KeyValue){.id = type});
    return true;
}

static FieldContent content_of(ByteCursor signature)
{
    take_byte(&signature); /* says that it is a field's */
    uint8_t element = take_byte(&signature);
    while (element == ELEMENT_REQUIRED_MODIFIER || element == ELEMENT_OPTIONAL_MODIFIER) {
        /* The first byte of the modifier's token says how many more there are. */
        uint8_t first = take_byte(&signature);
        take_bytes(&signature, first < 0x80 ? 0 : first < 0xc0 ? 1 : 3);
        element = take_byte(&signature);
    }
    switch (element == ELEMENT_GENERIC ? take_byte(&signature) : element) {
    case ELEMENT_STRING:
    case ELEMENT_CLASS:
    case ELEMENT_ARRAY:
    case ELEMENT_OBJECT:
    case ELEMENT_VECTOR:
        return FIELD_IS_REFERENCE;
    case ELEMENT_VALUE_TYPE:
    case ELEMENT_TYPE_PARAMETER:
        return FIELD_MAY_BE_STRUCT;
    default:
        return FIELD_HOLDS_NO_REFERENCE;
    }
}

FieldFacts field_facts(Metadata *metadata, uint32_t token, Text *name)
{
    ComChar letters[LONGEST_CLR_NAME];
    uint32_t owner = 0;
    uint32_t attributes = 0;
    const uint8_t *signature = NULL;
    uint32_t size = 0;
    HResult result = COM_METHOD(metadata, IMPORT_GET_FIELD, uint32_t, uint32_t *, ComChar *,
                                uint32_t, void *, uint32_t *, const uint8_t **, uint32_t *, void *,
                                void *, void *)(metadata, token, &owner, name ? letters : NULL,
                                                name ? LONGEST_CLR_NAME : 0, NULL, &attributes,
                                                &signature, &size, NULL, NULL, NULL);
    if (result < 0 || (attributes & (ATTRIBUTE_CONSTANT | ATTRIBUTE_IN_IMAGE)))
        return (FieldFacts){.content = FIELD_HOLDS_NO_REFERENCE, .owner = result < 0 ? 0 : owner};
    if (name)
        text_add_clr_name(name, letters);
    return (FieldFacts){.content = content_of(bytes_of(signature, size)),
                        .is_static = attributes & ATTRIBUTE_STATIC,
                        .owner = owner};
}

static void write_field(uint32_t type, bool is_static, uint32_t offset, uint32_t stride,
                        const Text *name)
{
    Field fields[] = {field_number(type), field_number(is_static), field_number(offset),
                      field_number(stride), field_text(text_string(name))};
    names_add(RECORD_FIELD, fields, FIELD_COUNT(fields));
}

/* The runtime will not say which struct a field is without loading types, so each word up to the
 * next field gets this one's name. */
static void describe_field(Metadata *metadata, FieldOffset field, uint32_t end, Placement place)
{
    SCOPED_TEXT(name);
    FieldContent content = field_facts(metadata, field.token, &name).content;
    uint32_t words =
        content == FIELD_MAY_BE_STRUCT ? MOST_WORDS_OF_A_FIELD : content == FIELD_IS_REFERENCE;
    for (uint32_t at = field.offset;
         words > 0 && at % sizeof(void *) == 0 && at + sizeof(void *) <= end;
         at += sizeof(void *), words--)
        write_field(place.type, false, place.start + at, place.stride, &name);
}

static int compare_offsets(const void *a, const void *b)
{
    uint32_t left = ((const FieldOffset *)a)->offset;
    uint32_t right = ((const FieldOffset *)b)->offset;
    return (left > right) - (left < right);
}

/* False for a string or an array, which have no layout. */
static bool get_layout(ClrClass class, FieldOffset *fields, uint32_t *count, uint32_t *size)
{
    return CLR_INFO(INFO_GET_LAYOUT, ClrClass, FieldOffset *, uint32_t, uint32_t *,
                    uint32_t *)(clr.info, class, fields, *count, count, size) >= 0;
}

/* Those that the class itself declares. Returns its base class, or 0. */
static ClrClass describe_own_fields(ClrClass class, Placement place)
{
    ClrModule module = 0;
    ClrClass base = 0;
    uint32_t token;
    uint32_t count = 0;
    uint32_t size = 0;
    if (CLR_INFO(INFO_GET_CLASS, ClrClass, ClrModule *, uint32_t *, ClrClass *, uint32_t, void *,
                 void *)(clr.info, class, &module, &token, &base, 0, NULL, NULL) < 0 ||
        !get_layout(class, NULL, &count, &size) || count == 0)
        return base;
    Metadata *metadata = metadata_of(module);
    FieldOffset *fields = calloc(count, sizeof *fields);
    if (metadata && fields && get_layout(class, fields, &count, &size)) {
        qsort(fields, count, sizeof *fields, compare_offsets);
        for (uint32_t i = 0; i < count; i++)
            describe_field(metadata, fields[i], i + 1 < count ? fields[i + 1].offset : size, place);
    }
    free(fields);
    return base;
}

/* 0 unless it is a struct. */
static uint32_t offset_in_box(ClrClass class)
{
    uint32_t offset = 0;
    return CLR_INFO(INFO_GET_BOX_OFFSET, ClrClass, uint32_t *)(clr.info, class, &offset) >= 0
               ? offset
               : 0;
}

void fields_describe_instance(ClrClass class, uint32_t type)
{
    ClassFacts facts;
    if (!is_first_time(type, 0) || !class_facts(class, &facts))
        return;
    if (facts.shape != TYPE_ARRAY) {
        Placement place = {.type = type, .start = offset_in_box(class)};
        while (class)
            class = describe_own_fields(class, place);
    } else if (offset_in_box(facts.element)) {
        /* The base size counts the word that precedes an object. */
        const TypeHead *array = (const TypeHead *)class;
        describe_own_fields(facts.element,
                            (Placement){.type = type,
                                        .start = array->base_size - (uint32_t)sizeof(void *),
                                        .stride = array->element_size});
    }
}

void fields_describe_static(Metadata *metadata, uint32_t token, uint32_t type)
{
    if (!is_first_time(type, token))
        return;
    SCOPED_TEXT(name);
    field_facts(metadata, token, &name);
    write_field(type, true, token, 0, &name);
}

void fields_forget(void)
{
    key_map_forget_all(&described);
}
