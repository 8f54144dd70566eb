/* What .NET's collector knows of an object. It is the contract between the runtime and a collector
 * that is built apart (gcenv.object.h), so it is the same in every version. */
#pragma once

#include "agent/coreclr/clr.h"

typedef struct {
    uint16_t element_size; /* only if it is `TYPE_HAS_ELEMENTS` */
    uint16_t flags;
    uint32_t base_size;
} TypeHead;

typedef struct {
    const TypeHead *type; /* which is also its ClrClass */
    uint32_t length;      /* of an array or a string */
} ObjectHead;

enum {
    TYPE_HAS_ELEMENTS = 0x8000,
    OBJECT_ALIGNMENT = 8,
};

static inline const TypeHead *object_type(ClrObject object)
{
    return ((const ObjectHead *)object)->type;
}

/* With its header, and the padding up to the next object. */
static inline uint64_t object_size(ClrObject object)
{
    const TypeHead *type = object_type(object);
    uint64_t size = type->base_size;
    if (type->flags & TYPE_HAS_ELEMENTS)
        size += (uint64_t)type->element_size * ((const ObjectHead *)object)->length;
    return (size + OBJECT_ALIGNMENT - 1) & ~(uint64_t)(OBJECT_ALIGNMENT - 1);
}

/* The collector fills each gap with something that has bytes for elements, but is no array. */
static inline bool object_is_gap(ClrObject object)
{
    const TypeHead *type = object_type(object);
    return type->flags == TYPE_HAS_ELEMENTS && type->element_size == 1;
}
