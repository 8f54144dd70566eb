#include "agent/jvmti/classes/rewrite.h"

#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/classes/opcodes.h"

enum {
    CALL_SIZE = 6,
    ALIGNED_CALL_SIZE = 8,
    LONGEST_CODE = 65535,
    LONGEST_COMPILED_CODE = 8000, /* HotSpot's HugeMethodLimit */
    MOST_CONSTANTS = 65535,
    SHARED_CONSTANTS = 6,

    /* Kinds of stack map frame. Below the first two, the kind holds the offset. */
    FRAME_ONE_ITEM = 64,
    FRAME_RESERVED = 128,
    FRAME_ONE_ITEM_WIDE = 247,
    FRAME_SAME_WIDE = 251,
    FRAME_FULL = 255,
    ITEM_OBJECT = 7,
    ITEM_UNINITIALIZED = 8,

    /* Kinds of target of a type annotation in code. */
    TARGET_CATCH = 0x42,
    TARGET_FIRST_WITH_ARGUMENT = 0x47,
};

/* Copies from `in` to `out`. Once `in` is malformed, nothing more is written. */
typedef struct {
    ByteCursor in;
    uint8_t *out;
    uint32_t shift; /* how far the instructions move */
} Copier;

static void put(Copier *copier, uint32_t number, size_t size)
{
    if (!copier->in.malformed)
        copier->out = put_be(copier->out, number, size);
}

static uint32_t copy_number(Copier *copier, size_t size)
{
    uint32_t number = take_be(&copier->in, size);
    put(copier, number, size);
    return number;
}

static void copy_bytes(Copier *copier, size_t size)
{
    ByteCursor bytes = take_bytes(&copier->in, size);
    copier->out = put_bytes(copier->out, bytes.next, bytes_left(bytes));
}

static void copy_list(Copier *copier, void (*copy_item)(Copier *copier))
{
    for (uint32_t count = copy_number(copier, 2); count > 0 && !copier->in.malformed; count--)
        copy_item(copier);
}

static void move_offset(Copier *copier)
{
    put(copier, take_be(&copier->in, 2) + copier->shift, 2);
}

static void move_handler(Copier *copier)
{
    for (int i = 0; i < 3; i++)
        move_offset(copier);
    copy_bytes(copier, 2);
}

/* The first line and the parameters cover the call too. Returns how far the start moved. */
static uint32_t move_start(Copier *copier)
{
    uint32_t start = take_be(&copier->in, 2);
    uint32_t shift = start ? copier->shift : 0;
    put(copier, start + shift, 2);
    return shift;
}

static void move_line(Copier *copier)
{
    move_start(copier);
    copy_bytes(copier, 2);
}

static void move_range(Copier *copier)
{
    uint32_t growth = copier->shift - move_start(copier);
    put(copier, take_be(&copier->in, 2) + growth, 2);
    copy_bytes(copier, 2);
}

static void move_variable(Copier *copier)
{
    move_range(copier);
    copy_bytes(copier, 4);
}

static void move_type_annotation(Copier *copier)
{
    uint32_t target = copy_number(copier, 1);
    if (target < TARGET_CATCH)
        copy_list(copier, move_range);
    else if (target == TARGET_CATCH)
        copy_bytes(copier, 2);
    else
        move_offset(copier);
    copy_bytes(copier, target >= TARGET_FIRST_WITH_ARGUMENT);
    copy_bytes(copier, 2 * (size_t)copy_number(copier, 1)); /* the path */
    ByteCursor rest = copier->in;
    class_file_take_annotation(&rest);
    copy_bytes(copier, (size_t)(rest.next - copier->in.next));
    bytes_require(&copier->in, !rest.malformed);
}

static void move_item(Copier *copier)
{
    uint32_t tag = copy_number(copier, 1);
    if (tag == ITEM_OBJECT)
        copy_bytes(copier, 2);
    else if (tag == ITEM_UNINITIALIZED)
        move_offset(copier);
}

/* Each offset counts from the frame before, so only the first has a `shift`. */
static void move_frame(Copier *copier, uint32_t shift)
{
    uint32_t kind = take_be(&copier->in, 1);
    bool is_short = kind < FRAME_RESERVED;
    bytes_require(&copier->in, is_short || kind >= FRAME_ONE_ITEM_WIDE);
    uint32_t offset = (is_short ? kind % FRAME_ONE_ITEM : take_be(&copier->in, 2)) + shift;
    uint32_t wide = !is_short               ? kind
                    : kind < FRAME_ONE_ITEM ? FRAME_SAME_WIDE
                                            : FRAME_ONE_ITEM_WIDE;
    if (is_short && offset < FRAME_ONE_ITEM)
        put(copier, kind + shift, 1);
    else
        put(copier, wide << 16 | (offset & 0xffff), 3);
    if (wide == FRAME_FULL) {
        copy_list(copier, move_item);
        copy_list(copier, move_item);
    } else if (wide == FRAME_ONE_ITEM_WIDE) {
        move_item(copier);
    } else {
        for (uint32_t appended = FRAME_SAME_WIDE; appended < wide; appended++)
            move_item(copier);
    }
}

static void move_attribute(const ClassFile *file, Copier *code)
{
    ByteCursor name = class_file_text(file, copy_number(code, 2));
    ByteCursor body = take_bytes(&code->in, take_be(&code->in, 4));
    if (body.malformed)
        return;
    Copier copier = {body, code->out + 4, code->shift};
    if (bytes_equal(name, "StackMapTable")) {
        uint32_t count = copy_number(&copier, 2);
        for (uint32_t i = 0; i < count && !copier.in.malformed; i++)
            move_frame(&copier, i == 0 ? copier.shift : 0);
    } else if (bytes_equal(name, "LineNumberTable")) {
        copy_list(&copier, move_line);
    } else if (bytes_equal(name, "LocalVariableTable") ||
               bytes_equal(name, "LocalVariableTypeTable")) {
        copy_list(&copier, move_variable);
    } else if (bytes_equal(name, "RuntimeVisibleTypeAnnotations") ||
               bytes_equal(name, "RuntimeInvisibleTypeAnnotations")) {
        copy_list(&copier, move_type_annotation);
    }
    copy_bytes(&copier, bytes_left(copier.in));
    put_be(code->out, (uint64_t)(copier.out - code->out - 4), 4);
    code->out = copier.out;
    bytes_require(&code->in, !copier.in.malformed);
}

/* A switch has tables that must stay aligned. An operand that looks like one costs two bytes. */
static uint32_t call_size(const ClassMethod *method)
{
    const ByteCursor *code = &method->instructions;
    return memchr(code->next, OP_TABLESWITCH, bytes_left(*code)) ||
                   memchr(code->next, OP_LOOKUPSWITCH, bytes_left(*code))
               ? ALIGNED_CALL_SIZE
               : CALL_SIZE;
}

static bool needs_constant(const ClassMethod *method)
{
    return method->counter != NO_COUNTER && method->counter > INT16_MAX;
}

/* Copies the attribute from its length on. `constant` holds the counter, if one is needed. */
static void rewrite_code(const ClassFile *file, const ClassMethod *method, uint32_t constant,
                         Copier *whole)
{
    take_bytes(&whole->in, 4);
    Copier code = {take_bytes(&whole->in, bytes_left(method->code_attribute)), whole->out + 4,
                   call_size(method)};
    uint32_t stack = take_be(&code.in, 2);
    put(&code, stack ? stack : 1, 2);
    copy_bytes(&code, 2); /* the locals */
    put(&code, take_be(&code.in, 4) + code.shift, 4);
    put(&code,
        needs_constant(method) ? OP_LDC_W << 16 | constant : OP_SIPUSH << 16 | method->counter, 3);
    put(&code, OP_INVOKESTATIC << 16 | (file->constant_count + 2), 3);
    put(&code, OP_NOP, code.shift - CALL_SIZE);
    copy_bytes(&code, bytes_left(method->instructions));
    copy_list(&code, move_handler);
    for (uint32_t count = copy_number(&code, 2); count > 0 && !code.in.malformed; count--)
        move_attribute(file, &code);
    put_be(whole->out, (uint64_t)(code.out - whole->out - 4), 4);
    whole->out = code.out;
    bytes_require(&whole->in, !code.in.malformed && bytes_left(code.in) == 0);
}

bool rewrite_has_room(const ClassFile *file, const ClassMethod *method)
{
    size_t size = bytes_left(method->instructions);
    size_t limit = size <= LONGEST_COMPILED_CODE ? LONGEST_COMPILED_CODE : LONGEST_CODE;
    size_t own_constants = needs_constant(method) ? (size_t)(method - file->methods) + 1 : 0;
    return size + call_size(method) <= limit &&
           file->constant_count + SHARED_CONSTANTS + own_constants <= MOST_CONSTANTS;
}

bool rewrite_is_done(const ClassFile *file, const ClassMethod *method)
{
    ByteCursor code = method->instructions;
    take_bytes(&code, 3);
    if (take_be(&code, 1) != OP_INVOKESTATIC)
        return false;
    ByteCursor callee = class_file_constant(file, take_be(&code, 2), CONSTANT_METHOD);
    return bytes_equal(class_file_class_name(file, take_be(&callee, 2)), COUNTER_CLASS);
}

/* A method or a stack map grows by less than its own size. */
size_t rewrite_most_bytes(const ClassFile *file)
{
    return 2 * bytes_left(file->whole) + 128;
}

static void copy_up_to(Copier *copier, const uint8_t *place)
{
    copy_bytes(copier, (size_t)(place - copier->in.next));
}

size_t rewrite_class(const ClassFile *file, uint8_t *out)
{
    Copier copier = {file->whole, out};
    copy_up_to(&copier, file->constants_end);
    uint32_t first = file->constant_count;
    copier.out = put_member_constants(put_class_constants(copier.out, first, COUNTER_CLASS),
                                      first + 2, CONSTANT_METHOD, first, COUNTER_METHOD, "(I)V");
    uint32_t constant = first + SHARED_CONSTANTS;
    for (const ClassMethod *method = file->methods; method < file->methods + file->method_count;
         method++) {
        if (needs_constant(method)) {
            put(&copier, CONSTANT_INTEGER, 1);
            put(&copier, method->counter, 4);
            constant++;
        }
    }
    put_be(out + CONSTANT_COUNT_OFFSET, constant, 2);

    constant = first + SHARED_CONSTANTS;
    for (const ClassMethod *method = file->methods;
         method < file->methods + file->method_count && !copier.in.malformed; method++) {
        if (method->counter == NO_COUNTER)
            continue;
        copy_up_to(&copier, method->code_attribute.next - 4);
        rewrite_code(file, method, constant, &copier);
        constant += needs_constant(method);
    }
    copy_up_to(&copier, file->whole.end);
    return copier.in.malformed ? 0 : (size_t)(copier.out - out);
}
