/* Finds the methods of a class file (JVM specification, chapter 4). It takes any bytes. */
#pragma once

#include "format/bytes.h"

typedef enum {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT = 4,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_FIELD = 9,
    CONSTANT_METHOD = 10,
    CONSTANT_NAME_AND_TYPE = 12,
} ConstantTag;

enum {
    ACCESS_STATIC = 0x08,
    ACCESS_BRIDGE = 0x40,
    ACCESS_NATIVE = 0x100,
    ACCESS_ABSTRACT = 0x400,
    CONSTANT_COUNT_OFFSET = 8,
};

#define CLASS_MAGIC 0xcafebabeU
#define NO_COUNTER UINT32_MAX

/* What the rewriter is to add to a method. */
typedef enum {
    PROBES_COUNT = 1 << 0,
    PROBES_TIME = 1 << 1, /* in place of PROBES_COUNT */
    PROBES_THROWS = 1 << 2,
    PROBES_MADE = 1 << 3,     /* for a constructor of Throwable */
    PROBES_UNCAUGHT = 1 << 4, /* for the method whose parameter is an uncaught exception */
} Probes;

typedef struct {
    ByteCursor name;
    ByteCursor descriptor;
    uint32_t access;
    bool is_intrinsic;
    ByteCursor code_attribute; /* after its name and length; empty if it has none */
    ByteCursor instructions;
    /* The caller of rewrite_class sets the first two, and reads the others afterwards. */
    unsigned probes;
    uint32_t counter; /* at first NO_COUNTER */
    unsigned refused_probes;
    bool is_too_large; /* why they were refused; otherwise the code is malformed */
} ClassMethod;

typedef struct {
    ByteCursor whole;
    uint32_t version;
    uint32_t self;   /* the constant of this class */
    ByteCursor name; /* shop/Cart */
    ByteCursor super_name;
    const uint8_t **constants;
    uint32_t constant_count; /* one more than the last index */
    const uint8_t *constants_end;
    ClassMethod *methods;
    uint32_t method_count;
} ClassFile;

/* False if it is malformed, or memory is short. The result needs clearing either way. */
bool class_file_parse(ClassFile *file, const uint8_t *bytes, size_t size);
/* Likewise for a constant pool alone, as JVMTI gives it. */
bool class_file_parse_constants(ClassFile *file, uint32_t count, ByteCursor pool);
void class_file_clear(ClassFile *file);

/* What follows the tag. It is malformed if there is no such constant. */
ByteCursor class_file_constant(const ClassFile *file, uint32_t index, ConstantTag tag);
ByteCursor class_file_text(const ClassFile *file, uint32_t index);
ByteCursor class_file_class_name(const ClassFile *file, uint32_t index);
bool class_file_has_nan(const ClassFile *file);
/* Passes over an annotation, and returns the index of its type. */
uint32_t class_file_take_annotation(ByteCursor *in);
/* Passes over a constant, and returns how many indices it takes. */
uint32_t class_file_take_constant(ByteCursor *in);

typedef struct {
    ByteCursor owner;
    ByteCursor name;
    ByteCursor descriptor;
} MethodReference;

/* Its parts are empty unless the constant is a method of a class. */
MethodReference class_file_method_reference(const ClassFile *file, uint32_t index);
