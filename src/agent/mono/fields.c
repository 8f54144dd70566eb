#include "agent/mono/fields.h"

#include "agent/core/key_map.h"
#include "agent/core/trace/names.h"

#include <mono/metadata/attrdefs.h>
#include <mono/metadata/object.h>
#include <stdio.h>

enum {
    LONGEST_FIELD_PATH = 256,
    MOST_NESTED_STRUCTS = 8,
    /* The object header, the bounds and the length; elements are aligned to 8. */
    ARRAY_HEADER_SIZE = (sizeof(MonoObject) + 2 * sizeof(void *) + 7) & ~(size_t)7,
};

typedef struct {
    uint32_t type;
    bool is_static;
    uint32_t stride; /* of an array's elements; else 0 */
    uint32_t offset;
    unsigned nesting;
    const char *path; /* the fields that lead here, each followed by a dot */
} Place;

static void describe_members(MonoClass *type, Place place);

static void describe_field(MonoClassField *field, Place place)
{
    MonoType *type = mono_field_get_type(field);
    bool is_reference = type && mono_type_is_reference(type);
    if (!is_reference &&
        (!type || !mono_type_is_struct(type) || place.nesting == MOST_NESTED_STRUCTS))
        return;
    char path[LONGEST_FIELD_PATH];
    snprintf(path, sizeof path, "%s%s%s", place.path, mono_field_get_name(field),
             is_reference ? "" : ".");
    place.offset += mono_field_get_offset(field);
    place.path = path;
    if (!is_reference) {
        /* The offsets in a struct are those of a boxed one. */
        place.offset -= (uint32_t)sizeof(MonoObject);
        place.nesting++;
        describe_members(mono_class_from_mono_type(type), place);
        return;
    }
    Field fields[] = {field_number(place.type), field_number(place.is_static),
                      field_number(place.offset), field_number(place.stride), field_text(path)};
    names_add(RECORD_FIELD, fields, FIELD_COUNT(fields));
}

static void describe_members(MonoClass *type, Place place)
{
    for (; type; type = mono_class_get_parent(type)) {
        void *position = NULL;
        for (MonoClassField *field; (field = mono_class_get_fields(type, &position));) {
            if (!(mono_field_get_flags(field) & MONO_FIELD_ATTR_STATIC))
                describe_field(field, place);
        }
    }
}

static void describe_statics(MonoClass *type, Place place)
{
    void *position = NULL;
    for (MonoClassField *field; (field = mono_class_get_fields(type, &position));) {
        uint32_t flags = mono_field_get_flags(field);
        /* A thread-static field has no offset here. */
        if ((flags & MONO_FIELD_ATTR_STATIC) &&
            !(flags & (MONO_FIELD_ATTR_LITERAL | MONO_FIELD_ATTR_HAS_RVA)) &&
            mono_field_get_offset(field) != UINT32_MAX)
            describe_field(field, place);
    }
}

void fields_describe(MonoClass *type, uint32_t id)
{
    static KeyMap described;
    if (!id || key_map_get(&described, id).id)
        return;
    key_map_put(&described, id, (KeyValue){.id = id});
    if (mono_class_get_rank(type) == 0) {
        describe_members(type, (Place){.type = id, .path = ""});
        describe_statics(type, (Place){.type = id, .is_static = true, .path = ""});
        return;
    }
    MonoClass *element = mono_class_get_element_class(type);
    if (mono_type_is_struct(mono_class_get_type(element)))
        describe_members(element, (Place){.type = id,
                                          .stride = (uint32_t)mono_array_element_size(type),
                                          .offset = ARRAY_HEADER_SIZE - sizeof(MonoObject),
                                          .path = ""});
}
