/* Finds the methods of a class file (JVM specification, chapter 4). It takes any bytes. */
#pragma once

#include "format/bytes.h"

typedef enum {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_FIELD = 9,
    CONSTANT_METHOD = 10,
    CONSTANT_NAME_AND_TYPE = 12,
} ConstantTag;

enum {
    ACCESS_BRIDGE = 0x40,
    ACCESS_NATIVE = 0x100,
    ACCESS_ABSTRACT = 0x400,
    CONSTANT_COUNT_OFFSET = 8,
};

#define CLASS_MAGIC 0xcafebabeU
#define NO_COUNTER UINT32_MAX

typedef struct {
    ByteCursor name;
    ByteCursor descriptor;
    uint32_t access;
    bool is_intrinsic;
    ByteCursor code_attribute; /* after its name and length; empty if it has none */
    ByteCursor instructions;
    uint32_t counter; /* for the caller to set; at first NO_COUNTER */
} ClassMethod;

typedef struct {
    ByteCursor whole;
    ByteCursor name; /* shop/Cart */
    const uint8_t **constants;
    uint32_t constant_count; /* one more than the last index */
    const uint8_t *constants_end;
    ClassMethod *methods;
    uint32_t method_count;
} ClassFile;

/* False if it is malformed, or memory is short. The result needs clearing either way. */
bool class_file_parse(ClassFile *file, const uint8_t *bytes, size_t size);
void class_file_clear(ClassFile *file);

/* What follows the tag. It is malformed if there is no such constant. */
ByteCursor class_file_constant(const ClassFile *file, uint32_t index, ConstantTag tag);
ByteCursor class_file_text(const ClassFile *file, uint32_t index);
ByteCursor class_file_class_name(const ClassFile *file, uint32_t index);
/* Passes over an annotation, and returns the index of its type. */
uint32_t class_file_take_annotation(ByteCursor *in);

uint8_t *put_text_constant(uint8_t *out, const char *text);
/* A class takes 2 indices and a member 4, from `index` on. The first is the one to refer to. */
uint8_t *put_class_constants(uint8_t *out, uint32_t index, const char *name);
uint8_t *put_member_constants(uint8_t *out, uint32_t index, ConstantTag tag, uint32_t owner,
                              const char *name, const char *descriptor);
