#include "agent/jvmti/classes/class_file.h"

#include <stdlib.h>

enum {
    DEEPEST_ANNOTATION = 100
};

uint32_t class_file_take_constant(ByteCursor *in)
{
    /* By tag. A text has its own length, and other tags are unknown. */
    static const uint8_t sizes[] = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    uint32_t tag = take_be(in, 1);
    if (bytes_require(in, tag == CONSTANT_UTF8 || (tag < sizeof sizes && sizes[tag])))
        take_bytes(in, tag == CONSTANT_UTF8 ? take_be(in, 2) : sizes[tag]);
    return tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE ? 2 : 1;
}

static bool take_constants(ClassFile *file, ByteCursor *in)
{
    if (!(file->constants = calloc(file->constant_count + 1, sizeof *file->constants)))
        return false;
    for (uint32_t index = 1; index < file->constant_count && !in->malformed;) {
        file->constants[index] = in->next;
        index += class_file_take_constant(in);
    }
    file->constants_end = in->next;
    return !in->malformed;
}

bool class_file_parse_constants(ClassFile *file, uint32_t count, ByteCursor pool)
{
    *file = (ClassFile){.whole = pool, .constant_count = count};
    return take_constants(file, &pool);
}

ByteCursor class_file_constant(const ClassFile *file, uint32_t index, ConstantTag tag)
{
    const uint8_t *start = index < file->constant_count ? file->constants[index] : NULL;
    return start && *start == tag ? (ByteCursor){start + 1, file->constants_end}
                                  : (ByteCursor){file->whole.end, file->whole.end, true};
}

ByteCursor class_file_text(const ClassFile *file, uint32_t index)
{
    ByteCursor constant = class_file_constant(file, index, CONSTANT_UTF8);
    return take_bytes(&constant, take_be(&constant, 2));
}

ByteCursor class_file_class_name(const ClassFile *file, uint32_t index)
{
    ByteCursor constant = class_file_constant(file, index, CONSTANT_CLASS);
    return class_file_text(file, take_be(&constant, 2));
}

MethodReference class_file_method_reference(const ClassFile *file, uint32_t index)
{
    ByteCursor method = class_file_constant(file, index, CONSTANT_METHOD);
    MethodReference reference = {.owner = class_file_class_name(file, take_be(&method, 2))};
    ByteCursor both = class_file_constant(file, take_be(&method, 2), CONSTANT_NAME_AND_TYPE);
    reference.name = class_file_text(file, take_be(&both, 2));
    reference.descriptor = class_file_text(file, take_be(&both, 2));
    return reference;
}

bool class_file_has_nan(const ClassFile *file)
{
    /* Without its sign, a NaN has greater bits than infinity. */
    const uint32_t float_infinity = 0x7f800000;
    const uint64_t double_infinity = UINT64_C(0x7ff) << 52;
    for (uint32_t index = 1; index < file->constant_count; index++) {
        ByteCursor as_float = class_file_constant(file, index, CONSTANT_FLOAT);
        ByteCursor as_double = class_file_constant(file, index, CONSTANT_DOUBLE);
        if ((take_be(&as_float, 4) & INT32_MAX) > float_infinity ||
            (take_wide_be(&as_double, 8) & INT64_MAX) > double_infinity)
            return true;
    }
    return false;
}

static uint32_t take_annotation(ByteCursor *in, int depth);

static void take_element_value(ByteCursor *in, int depth)
{
    bytes_require(in, depth <= DEEPEST_ANNOTATION);
    uint32_t tag = take_be(in, 1);
    if (tag == '@')
        take_annotation(in, depth + 1);
    else if (tag != '[')
        take_bytes(in, tag == 'e' ? 4 : 2);
    else
        for (uint32_t count = take_be(in, 2); count > 0 && !in->malformed; count--)
            take_element_value(in, depth + 1);
}

static uint32_t take_annotation(ByteCursor *in, int depth)
{
    uint32_t type = take_be(in, 2);
    for (uint32_t count = take_be(in, 2); count > 0 && !in->malformed; count--) {
        take_bytes(in, 2);
        take_element_value(in, depth);
    }
    return type;
}

uint32_t class_file_take_annotation(ByteCursor *in)
{
    return take_annotation(in, 0);
}

static bool marks_intrinsic(const ClassFile *file, ByteCursor annotations)
{
    for (uint32_t count = take_be(&annotations, 2); count > 0; count--) {
        ByteCursor type = class_file_text(file, class_file_take_annotation(&annotations));
        if (bytes_equal(type, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
            bytes_equal(type, "Ljdk/internal/HotSpotIntrinsicCandidate;"))
            return true;
    }
    return false;
}

/* A field has the same layout. */
static ClassMethod take_member(const ClassFile *file, ByteCursor *in)
{
    ClassMethod method = {.access = take_be(in, 2), .counter = NO_COUNTER};
    method.name = class_file_text(file, take_be(in, 2));
    method.descriptor = class_file_text(file, take_be(in, 2));
    for (uint32_t count = take_be(in, 2); count > 0 && !in->malformed; count--) {
        ByteCursor name = class_file_text(file, take_be(in, 2));
        ByteCursor attribute = take_bytes(in, take_be(in, 4));
        if (bytes_equal(name, "Code")) {
            method.code_attribute = attribute;
            take_bytes(&attribute, 4);
            method.instructions = take_bytes(&attribute, take_be(&attribute, 4));
        } else if (bytes_equal(name, "RuntimeVisibleAnnotations")) {
            method.is_intrinsic = marks_intrinsic(file, attribute);
        }
    }
    bytes_require(in, !method.name.malformed && !method.descriptor.malformed &&
                          !method.instructions.malformed);
    return method;
}

bool class_file_parse(ClassFile *file, const uint8_t *bytes, size_t size)
{
    ByteCursor in = bytes_of(bytes, size);
    *file = (ClassFile){in};
    if (take_be(&in, 4) != CLASS_MAGIC)
        return false;
    take_bytes(&in, 2); /* the minor version */
    file->version = take_be(&in, 2);
    file->constant_count = take_be(&in, 2);
    if (!take_constants(file, &in))
        return false;
    take_bytes(&in, 2); /* the access flags */
    file->self = take_be(&in, 2);
    file->name = class_file_class_name(file, file->self);
    file->super_name = class_file_class_name(file, take_be(&in, 2));
    take_bytes(&in, 2 * (size_t)take_be(&in, 2)); /* the interfaces */
    for (uint32_t fields = take_be(&in, 2); fields > 0 && !in.malformed; fields--)
        take_member(file, &in);
    uint32_t count = take_be(&in, 2);
    if (!(file->methods = calloc(count + 1, sizeof *file->methods)))
        return false;
    while (file->method_count < count && !in.malformed)
        file->methods[file->method_count++] = take_member(file, &in);
    return !in.malformed && !file->name.malformed;
}

void class_file_clear(ClassFile *file)
{
    free(file->constants);
    free(file->methods);
}
