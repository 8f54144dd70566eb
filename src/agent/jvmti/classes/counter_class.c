#include "agent/jvmti/classes/counter_class.h"

#include "agent/jvmti/classes/class_file.h"
#include "agent/jvmti/classes/opcodes.h"
#include "agent/jvmti/counts/counter_pages.h"

/* The constant pool. A descriptor follows its name. */
enum {
    THIS = 1,
    MISS_CLASS = THIS + 2,
    OBJECT = MISS_CLASS + 2,
    THREAD = OBJECT + 2,
    UNSAFE = THREAD + 2,
    FIELD = UNSAFE + 2,
    GET_UNSAFE = FIELD + 4,
    GET_LONG = GET_UNSAFE + 4,
    PUT_LONG = GET_LONG + 4,
    CURRENT_THREAD = PUT_LONG + 4,
    MISS = CURRENT_THREAD + 4,
    HIT = MISS + 4,
    ID_OFFSET = HIT + 4,
    ROWS = ID_OFFSET + 2,
    TABLE = ROWS + 2,
    NO_PAGE = TABLE + 2,
    INITIALISER_NAME = NO_PAGE + 2,
    CODE = INITIALISER_NAME + 2,
    ANNOTATIONS,
    HIDDEN,
    CONSTANT_COUNT,
};

enum {
    PUBLIC_FINAL = 0x11,
    PUBLIC_STATIC = 0x09,
    PRIVATE_STATIC_FINAL = 0x1a,
    JAVA_5 = 49, /* the last version that needs no stack map */
    FIRST_WITH_PUBLIC_HIDDEN = 13,
    FIRST_WITH_VIRTUAL_THREADS = 19,
};

#define NAME_OF(member) ((member) + 2)
#define WITH(opcode, operand) opcode, (operand) >> 8, (operand)&0xff
#define U WITH(OP_GETSTATIC, FIELD)
/* Jumps over the code that follows `opcode`. */
#define UNLESS(opcode, ...) WITH(opcode, 3 + sizeof((uint8_t[]){__VA_ARGS__})), __VA_ARGS__
#define ADD_ONE_AND_RETURN                                                                        \
    U, OP_ACONST_NULL, OP_LLOAD_3, U, OP_ACONST_NULL, OP_LLOAD_3,                                 \
        WITH(OP_INVOKEVIRTUAL, GET_LONG), OP_LCONST_1, OP_LADD, WITH(OP_INVOKEVIRTUAL, PUT_LONG), \
        OP_RETURN

/* clang-format off */
static const uint8_t hit[] = {
    U, WITH(OP_INVOKESTATIC, CURRENT_THREAD), WITH(OP_LDC2_W, ID_OFFSET),
    WITH(OP_INVOKEVIRTUAL, GET_LONG), OP_LSTORE_1,

    OP_ILOAD_0, OP_BIPUSH, ROW_COUNTER_BITS, OP_IUSHR, UNLESS(OP_IFNE,
    OP_LLOAD_1, WITH(OP_SIPUSH, ROW_THREADS), OP_I2L, OP_LCMP, UNLESS(OP_IFGE,
    OP_LLOAD_1, OP_LCONST_0, OP_LCMP, UNLESS(OP_IFLE,
        OP_LLOAD_1, OP_BIPUSH, ROW_COUNTER_BITS + 3, OP_LSHL,
        OP_ILOAD_0, OP_BIPUSH, 3, OP_ISHL, OP_I2L, WITH(OP_LDC2_W, ROWS), OP_LADD, OP_LADD,
        OP_LSTORE_3, ADD_ONE_AND_RETURN))),

    U, OP_ACONST_NULL,
    OP_LLOAD_1, OP_L2I, WITH(OP_SIPUSH, COUNTER_SLOTS - 1), OP_IAND,
    OP_BIPUSH, COUNTER_GROUP_BITS + 3, OP_ISHL, OP_I2L, WITH(OP_LDC2_W, TABLE), OP_LADD,
    OP_ILOAD_0, OP_BIPUSH, COUNTER_PAGE_BITS, OP_IUSHR, OP_BIPUSH, 3, OP_ISHL, OP_I2L, OP_LADD,
    WITH(OP_INVOKEVIRTUAL, GET_LONG), WITH(OP_LDC2_W, NO_PAGE), OP_LADD, OP_LSTORE_3,

    U, OP_ACONST_NULL, OP_LLOAD_3, WITH(OP_INVOKEVIRTUAL, GET_LONG), OP_LLOAD_1, OP_LCMP,
    UNLESS(OP_IFEQ, OP_LLOAD_1, OP_ILOAD_0, WITH(OP_INVOKESTATIC, MISS), OP_RETURN),

    OP_LLOAD_3, OP_ILOAD_0, WITH(OP_SIPUSH, PAGE_COUNTERS - 1), OP_IAND, OP_BIPUSH, 3, OP_ISHL,
    OP_BIPUSH, offsetof(CounterPage, counts), OP_IADD, OP_I2L, OP_LADD, OP_LSTORE_3,
    ADD_ONE_AND_RETURN,
};

static const uint8_t initialiser[] = {
    WITH(OP_INVOKESTATIC, GET_UNSAFE), WITH(OP_PUTSTATIC, FIELD), OP_RETURN,
};
/* clang-format on */

#define UNSAFE_NAMES(class) \
    .unsafe_class = class, .unsafe_type = "L" class ";", .get_unsafe_descriptor = "()L" class ";"

JdkNames counter_class_jdk_names(int java_version)
{
    if (java_version <= 8)
        return (JdkNames){UNSAFE_NAMES("sun/misc/Unsafe"),
                          .hidden_annotation = "Ljava/lang/invoke/LambdaForm$Hidden;",
                          .current_thread = "currentThread"};
    return (JdkNames){UNSAFE_NAMES("jdk/internal/misc/Unsafe"),
                      .hidden_annotation = java_version < FIRST_WITH_PUBLIC_HIDDEN
                                               ? "Ljava/lang/invoke/LambdaForm$Hidden;"
                                               : "Ljdk/internal/vm/annotation/Hidden;",
                      .current_thread = java_version < FIRST_WITH_VIRTUAL_THREADS
                                            ? "currentThread"
                                            : "currentCarrierThread"};
}

static uint8_t *put_constants(uint8_t *out, const CounterPlaces *places)
{
    const char *const classes[] = {COUNTER_CLASS, COUNTER_MISS_CLASS, "java/lang/Object",
                                   "java/lang/Thread", places->jdk.unsafe_class};
    const struct {
        uint32_t owner;
        const char *name;
        const char *descriptor;
    } members[] = {
        {THIS, "U", places->jdk.unsafe_type},
        {UNSAFE, "getUnsafe", places->jdk.get_unsafe_descriptor},
        {UNSAFE, "getLong", "(Ljava/lang/Object;J)J"},
        {UNSAFE, "putLong", "(Ljava/lang/Object;JJ)V"},
        {THREAD, places->jdk.current_thread, "()Ljava/lang/Thread;"},
        {MISS_CLASS, COUNTER_MISS, COUNTER_MISS_DESCRIPTOR},
        {THIS, COUNTER_METHOD, "(I)V"},
    };
    const uint64_t numbers[] = {places->id_offset, places->rows, places->table, places->no_page};
    const char *const texts[] = {"<clinit>", "()V", "Code", "RuntimeVisibleAnnotations",
                                 places->jdk.hidden_annotation};
    out = put_be(out, CONSTANT_COUNT, 2);
    for (uint32_t i = 0; i < sizeof classes / sizeof *classes; i++)
        out = put_class_constants(out, THIS + 2 * i, classes[i]);
    for (uint32_t i = 0; i < sizeof members / sizeof *members; i++)
        out = put_member_constants(out, FIELD + 4 * i, i ? CONSTANT_METHOD : CONSTANT_FIELD,
                                   members[i].owner, members[i].name, members[i].descriptor);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        out = put_be(put_be(out, CONSTANT_LONG, 1), numbers[i], 8);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        out = put_text_constant(out, texts[i]);
    return out;
}

static uint8_t *put_member(uint8_t *out, uint32_t access, uint32_t name, uint32_t attributes)
{
    out = put_be(put_be(put_be(out, access, 2), name, 2), name + 1, 2);
    return put_be(out, attributes, 2);
}

/* Hidden keeps the method out of stack traces. */
static uint8_t *put_annotations(uint8_t *out)
{
    out = put_be(put_be(put_be(out, ANNOTATIONS, 2), 6, 4), 1, 2);
    return put_be(put_be(out, HIDDEN, 2), 0, 2); /* with no values */
}

static uint8_t *put_code(uint8_t *out, const uint8_t *code, size_t size)
{
    const uint32_t most_stack = 9;
    const uint32_t locals = 5;
    out = put_be(put_be(out, CODE, 2), size + 12, 4);
    out = put_be(put_be(put_be(out, most_stack, 2), locals, 2), size, 4);
    return put_be(put_bytes(out, code, size), 0, 4); /* no handlers, and no attributes */
}

/* Both classes have the same constants. */
static uint8_t *put_head(uint8_t *out, const CounterPlaces *places, uint32_t class)
{
    out = put_constants(put_be(put_be(out, CLASS_MAGIC, 4), JAVA_5, 4), places);
    out = put_be(put_be(put_be(out, PUBLIC_FINAL, 2), class, 2), OBJECT, 2);
    return put_be(out, 0, 2); /* no interfaces */
}

size_t counter_class_make(const CounterPlaces *places, uint8_t out[COUNTER_CLASS_MOST_BYTES])
{
    uint8_t *at = put_be(put_head(out, places, THIS), 1, 2);
    at = put_be(put_member(at, PRIVATE_STATIC_FINAL, NAME_OF(FIELD), 0), 2, 2);
    at = put_code(put_annotations(put_member(at, PUBLIC_STATIC, NAME_OF(HIT), 2)), hit, sizeof hit);
    at = put_code(put_member(at, PUBLIC_STATIC, INITIALISER_NAME, 1), initialiser,
                  sizeof initialiser);
    return (size_t)(put_be(at, 0, 2) - out); /* no attributes */
}

size_t counter_class_make_miss(const CounterPlaces *places, uint8_t out[COUNTER_CLASS_MOST_BYTES])
{
    uint8_t *at = put_be(put_head(out, places, MISS_CLASS), 0, 2); /* no fields */
    at = put_annotations(
        put_member(put_be(at, 1, 2), PUBLIC_STATIC | ACCESS_NATIVE, NAME_OF(MISS), 1));
    return (size_t)(put_be(at, 0, 2) - out);
}
